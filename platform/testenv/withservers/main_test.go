package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/testenv/servers"
)

func TestRunStartsWhatIsMissingAndReportsTheCommandsFailure(t *testing.T) {
	t.Setenv(servers.PostgresVar, "")
	t.Setenv(servers.RedisVar, "given")
	t.Setenv(servers.KafkaVar, "given")
	seen := filepath.Join(t.TempDir(), "seen")
	script := `[ "$HOTBOARD_TEST_REDIS" = given ] && printf %s "$HOTBOARD_TEST_POSTGRES" >"$0" && exit 7`

	err := run([]string{"sh", "-c", script, seen})

	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	assert.Equal(t, 7, exit.ExitCode())
	url, err := os.ReadFile(seen)
	require.NoError(t, err)
	require.Regexp(t, `^postgres://hotboard@127\.0\.0\.1:\d+/`, string(url))
	_, err = pgx.Connect(t.Context(), string(url))
	assert.ErrorContains(t, err, "connection refused", "the server should have been stopped")
}
