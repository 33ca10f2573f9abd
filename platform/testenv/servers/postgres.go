package servers

import (
	"context"
	"maps"
	"path/filepath"

	"github.com/hotboard/hotboard/platform/internal/child"
	"github.com/hotboard/hotboard/platform/internal/pgcluster"
)

// StartPostgres starts a PostgreSQL tuned like the embedded one. Its URL is that of a
// superuser in the empty database "postgres". Unless it is durable, it never syncs to disk.
func StartPostgres(ctx context.Context, opts Options) (*Server, error) {
	return start(ctx, "postgres", func(s *Server, port string) error {
		settings := map[string]string{"listen_addresses": host, "port": port, "max_connections": "500"}
		if !opts.Durable {
			settings["fsync"], settings["full_page_writes"] = "off", "off"
		}
		maps.Copy(settings, opts.Settings)

		s.url = "postgres://" + pgcluster.Superuser + "@" + s.addr + "/postgres?sslmode=disable"
		s.launch = func(ctx context.Context) (*child.Process, error) {
			return pgcluster.Start(ctx, pgcluster.Config{Dir: filepath.Join(s.dir, "data"), Settings: settings})
		}
		return nil
	})
}
