package servers

import (
	"context"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// StartRedis starts a Redis. Unless it is durable, it comes back empty from a restart.
func StartRedis(ctx context.Context, opts Options) (*Server, error) {
	return start(ctx, "redis", func(s *Server, port string) error {
		program, err := Find("redis-server")
		if err != nil {
			return err
		}
		args := []string{"--bind", host, "--port", port, "--dir", s.dir, "--save", ""}
		if opts.Durable {
			args = append(args, "--appendonly", "yes")
		}
		if opts.Password != "" {
			securePort, err := s.secure(ctx)
			if err != nil {
				return err
			}
			args = append(args, "--tls-port", securePort, "--tls-cert-file", s.CAFile(), "--tls-key-file", s.keyFile(),
				"--tls-auth-clients", "no", "--requirepass", opts.Password)
		}
		for name, value := range opts.Settings {
			args = append(args, "--"+name, value)
		}

		s.url = "redis://" + s.addr
		s.launch = func(ctx context.Context) (*child.Process, error) {
			return launchUntil(ctx, "Ready to accept connections", program, args...)
		}
		return nil
	})
}
