package embeddedpg_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/platform/embeddedpg"
)

func start(t *testing.T, cfg embeddedpg.Config) *embeddedpg.Server {
	t.Helper()
	server, err := embeddedpg.Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Stop() })
	return server
}

// query runs sql and returns the first value of its last result as text.
func query(t *testing.T, url, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())

	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	require.NoError(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

func keepRow(t *testing.T, url string) {
	t.Helper()
	query(t, url, "CREATE TABLE kept (word text); INSERT INTO kept VALUES ('größe') RETURNING word")
}

func assertRowKept(t *testing.T, url string) {
	t.Helper()
	assert.Equal(t, "größe", query(t, url, "SELECT word FROM kept"))
}

func TestDataSurvivesARestart(t *testing.T) {
	t.Parallel()
	cfg := embeddedpg.Config{Dir: t.TempDir()}

	first := start(t, cfg)
	keepRow(t, first.URL())
	socketDir := query(t, first.URL(), "SHOW unix_socket_directories")
	require.NoError(t, first.Stop())
	require.NoError(t, first.Stop())
	<-first.Done()
	assert.NoDirExists(t, socketDir)

	assertRowKept(t, start(t, cfg).URL())
}

func TestServerIsPrivateAndDurable(t *testing.T) {
	t.Parallel()
	// As root, the server's account cannot pass these folders.
	top := filepath.Join(t.TempDir(), "closed")
	dir := filepath.Join(top, strings.Repeat("far too deep, 'for' a $ocket/", 8))
	server := start(t, embeddedpg.Config{Dir: dir, Settings: map[string]string{
		"work_mem":         "7MB",
		"listen_addresses": "127.0.0.1",
	}})

	for setting, want := range map[string]string{
		"work_mem":           "7MB",
		"listen_addresses":   "",
		"fsync":              "on",
		"synchronous_commit": "on",
		"full_page_writes":   "on",
	} {
		assert.Equal(t, want, query(t, server.URL(), "SHOW "+setting), setting)
	}
	for _, folder := range []string{top, dir, filepath.Join(dir, "postgres"), filepath.Join(dir, "postgres.socket")} {
		info, err := os.Stat(folder)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o700), info.Mode().Perm(), folder)
	}
}

func TestEnvironmentDoesNotChangeTheDatabase(t *testing.T) {
	elsewhere := filepath.Join(t.TempDir(), "elsewhere")
	for name, value := range map[string]string{
		"LC_ALL": "tr_TR.ISO-8859-9", "TZ": "Asia/Tokyo", "PGTZ": "Asia/Tokyo", "TMPDIR": elsewhere,
		"PGDATA": elsewhere, "PGHOST": elsewhere, "PGPORT": "1", "PGUSER": "other", "PGDATABASE": "other",
		"PGSSLMODE": "require", "PGCHANNELBINDING": "require", "PGREQUIREAUTH": "scram-sha-256",
		"PGTARGETSESSIONATTRS": "standby", "PGOPTIONS": "-c synchronous_commit=off", "PGCLIENTENCODING": "LATIN1",
	} {
		t.Setenv(name, value)
	}
	server := start(t, embeddedpg.Config{Dir: t.TempDir()})

	assert.Equal(t, "hotboard UTF8 UTF8 C C UTC on", query(t, server.URL(), `
		SELECT concat_ws(' ', datname, pg_encoding_to_char(encoding), pg_client_encoding(), datcollate, datctype,
			current_setting('TimeZone'), current_setting('synchronous_commit'))
		FROM pg_database WHERE datname = current_database()`))
}

func TestSecondStartIsRefused(t *testing.T) {
	t.Parallel()
	cfg := embeddedpg.Config{Dir: t.TempDir()}
	keepRow(t, start(t, cfg).URL())

	_, err := embeddedpg.Start(t.Context(), cfg)

	var inUse *embeddedpg.InUseError
	require.ErrorAs(t, err, &inUse)
	require.ErrorContains(t, err, cfg.Dir+" is in use by another hotboard")
	assertRowKept(t, inUse.URL)
}

func TestUnusableClusterIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ file, content, want string }{
		"version not installed": {"PG_VERSION", "99\n", "made by PostgreSQL 99, which is not installed"},
		"version too old":       {"PG_VERSION", "9.6\n", "needs 15 or newer"},
		"not a cluster":         {"notes.txt", "mine", "not a PostgreSQL cluster"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file := filepath.Join(dir, "postgres", tc.file)
			require.NoError(t, os.Mkdir(filepath.Dir(file), 0o700))
			require.NoError(t, os.WriteFile(file, []byte(tc.content), 0o600))
			if os.Geteuid() == 0 {
				require.NoError(t, os.Chown(filepath.Dir(file), 1, 1))
			}

			_, err := embeddedpg.Start(t.Context(), embeddedpg.Config{Dir: dir})

			require.ErrorContains(t, err, tc.want)
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Equal(t, tc.content, string(content))
		})
	}
}

func TestFailedStartsLeaveTheFolderUsable(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	unfinished := filepath.Join(dir, "postgres.unfinished-1")
	require.NoError(t, os.MkdirAll(filepath.Join(unfinished, "base"), 0o700))

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := embeddedpg.Start(cancelled, embeddedpg.Config{Dir: dir})
	require.ErrorIs(t, err, context.Canceled)

	_, err = embeddedpg.Start(t.Context(), embeddedpg.Config{Dir: dir, Settings: map[string]string{"work_mem": "plenty"}})
	require.ErrorContains(t, err, `invalid value for parameter "work_mem": "plenty"`)

	assert.Equal(t, "1", query(t, start(t, embeddedpg.Config{Dir: dir}).URL(), "SELECT 1"))
	assert.NoDirExists(t, unfinished)
}

func TestServerOutlivesTheStartContext(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server, err := embeddedpg.Start(ctx, embeddedpg.Config{Dir: t.TempDir()})
	cancel()
	require.NoError(t, err)

	assert.Equal(t, "1", query(t, server.URL(), "SELECT 1"))
	assert.NoError(t, server.Stop())
}

func TestDefaultDir(t *testing.T) {
	t.Setenv("HOME", "/home/reader")

	t.Setenv("XDG_DATA_HOME", "/data")
	dir, err := embeddedpg.DefaultDir()
	require.NoError(t, err)
	assert.Equal(t, "/data/hotboard", dir)

	t.Setenv("XDG_DATA_HOME", "relative")
	dir, err = embeddedpg.DefaultDir()
	require.NoError(t, err)
	assert.Regexp(t, `^/home/reader/(\.local/share|Library/Application Support)/hotboard$`, dir)
}
