package embeddedpg_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/embeddedpg"
)

func TestAStopThatEndsASessionWarnsOfNothing(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	server := start(t, embeddedpg.Config{Dir: t.TempDir(), Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))})
	conn, err := pgx.Connect(t.Context(), server.URL())
	require.NoError(t, err)
	defer conn.Close(t.Context())

	require.NoError(t, server.Stop())
	assert.Regexp(t, "DEBUG.*administrator command", log.String())
	assert.NotRegexp(t, "WARN.*administrator command", log.String())
}
