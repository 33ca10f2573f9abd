package demo_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func TestTheDemoFillsAThrowawaySite(t *testing.T) {
	t.Parallel()
	realSite, realFolder, temporary := apptest.NewSite(t, apptest.OwnDatabase), t.TempDir(), t.TempDir()
	cmd := apptest.Command(t, "demo", "--listen=127.0.0.1:0")
	cmd.Env = append(cmd.Env, "TMPDIR="+temporary, "HOTBOARD_DATABASE_URL="+realSite.DatabaseURL, "HOTBOARD_DATA_DIR="+realFolder,
		"XDG_DATA_HOME="+realFolder, "HOTBOARD_ADMIN_KEY="+apptest.AdminKey)
	p := apptest.Spawn(t, cmd)
	var demo apptest.Client
	for demo.Key == "" && p.Output.Scan() {
		if _, key, isLink := strings.Cut(p.Output.Text(), p.URL+"/#key="); isLink {
			demo = p.WithKey(key)
		}
	}
	require.NotEmpty(t, demo.Key, "the link to the dashboard")
	assert.NotEqual(t, apptest.AdminKey, demo.Key)
	assert.Contains(t, demo.Must("GET /", nil).Body, "<title>hotboard</title>")

	for _, path := range []string{
		"boards/hot", "boards/trending?channel=sport", "boards/top?period=yesterday", "searches/trending?period=24h",
		"boards/hot/history?at=" + time.Now().UTC().Add(-time.Hour).Format(time.RFC3339Nano),
		"articles", "channels", "rules", "audit", "keys", "jobs/snapshot/runs",
	} {
		assert.NotEmpty(t, apptest.Get[struct{ Items []any }](demo, "/v1/"+path).Items, path)
	}
	assert.Contains(t, demo.Must("GET /v1/boards/hot?limit=100", nil).Body, `"movement"`)
	assert.NotContains(t, demo.Must("GET /v1/jobs", nil).Body, `"paused":true`)

	first := demo.Board("hot").String()
	apptest.Eventually(t, func(c *assert.CollectT) { assert.NotEqual(c, first, demo.Board("hot").String()) })

	assert.Len(t, entries(t, temporary), 1)
	require.NoError(t, p.Stop())
	assert.Empty(t, entries(t, temporary))
	assert.Empty(t, entries(t, realFolder))
	var tables int
	require.NoError(t, realSite.DB().QueryRow(t.Context(), `SELECT count(*) FROM pg_stat_user_tables`).Scan(&tables))
	assert.Zero(t, tables)
}

func entries(t *testing.T, dir string) []os.DirEntry {
	t.Helper()
	found, err := os.ReadDir(dir)
	require.NoError(t, err)
	return found
}
