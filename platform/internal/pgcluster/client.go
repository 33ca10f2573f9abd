package pgcluster

import (
	"context"
	"path/filepath"
	"syscall"

	"github.com/hotboard/hotboard/platform/internal/child"
)

// RunClient runs a program such as pg_dump, in the version of the cluster in dir.
// Paths among args must be absolute.
func RunClient(ctx context.Context, dir, program string, args ...string) error {
	major, err := majorVersionOf(dir)
	if err != nil {
		return err
	}
	bin, err := findPrograms(ctx, candidates(), major, nil)
	if err != nil {
		return err
	}
	// A folder on PATH may hold links to the server's programs alone.
	server, err := filepath.EvalSymlinks(filepath.Join(bin, "postgres"))
	if err != nil {
		return err
	}
	return child.Run(isolatedCommand(ctx, filepath.Join(filepath.Dir(server), program), args...), child.Options{StopSignal: syscall.SIGKILL})
}
