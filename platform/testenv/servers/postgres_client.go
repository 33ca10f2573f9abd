package servers

import (
	"context"
	"path/filepath"

	"github.com/hotboard/hotboard/platform/internal/pgcluster"
)

// RunPostgresClient runs a program such as pg_dump, in the version of a server from [StartPostgres].
func (s *Server) RunPostgresClient(ctx context.Context, program string, args ...string) error {
	return pgcluster.RunClient(ctx, filepath.Join(s.dir, "data"), program, args...)
}
