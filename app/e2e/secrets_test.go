package e2e

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestHelpAndRefusedSettingsShowNoSecret(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase)
	run := func(args string, settings ...string) string {
		cmd := apptest.Command(t, strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "HOTBOARD_LISTEN=127.0.0.1:0", "HOTBOARD_DATABASE_URL="+site.DatabaseURL)
		for _, setting := range settings {
			cmd.Env = append(cmd.Env, "HOTBOARD_"+setting)
		}
		output, _ := cmd.CombinedOutput()
		assert.NotContains(t, string(output), "s3cret")
		return string(output)
	}
	// Each is malformed, since a parser's complaint is the likeliest to quote its input.
	settings := []string{
		"ADMIN_KEY=s3cret with spaces", "KAFKA_PASSWORD=s3cret", "JOB_WEBHOOK_SECRET=s3cret",
		"DATABASE_URL=postgres://user:s3cret@127.0.0.1:port/db", "DATABASE_URL=password=s3cret port=port",
		"REDIS_URL=redis://:s3cret@127.0.0.1:port", "TRACE_URL=http://user:s3cret@127.0.0.1:port",
	}
	assert.Contains(t, run("serve --help", settings...), "HOTBOARD_ADMIN_KEY")
	assert.Contains(t, run("bench --help", "KEY=s3cret"), "HOTBOARD_KEY")
	for _, setting := range settings {
		assert.Contains(t, run("serve", setting), "hotboard: HOTBOARD_", setting)
	}
	assert.Contains(t, run("serve", "JOB_WEBHOOK_URL=http://127.0.0.1:port/s3cret", "JOB_WEBHOOK_SECRET=s3cret"), "HOTBOARD_JOB_WEBHOOK_URL")
}

func TestTheLogAndAnswersShowNoKeyPasswordOrAddress(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.Full, "--log-level=debug", behindProxy)
	database, err := url.Parse(site.DatabaseURL)
	require.NoError(t, err)
	password, has := database.User.Password()
	if !has { // then the server asks for none
		password = "s3cret-of-the-database"
		database.User = url.UserPassword(database.User.Username(), password)
	}
	var shown bytes.Buffer
	cmd := apptest.Command(t, append([]string{"serve"}, site.Flags("--database-url="+database.String())...)...)
	cmd.Stderr = &shown
	h := apptest.Spawn(t, cmd)

	h.Publish("a")
	h.Sync()
	public := h.As("public")
	answers := []apptest.Response{
		beacon(public, apptest.Views("a", 1, now), "X-Forwarded-For", "203.0.113.7"),
		h.WithKey("s3cret-but-wrong").Do("GET /v1/me", nil),
		h.WithKey("").Do("GET /v1/me?key="+apptest.AdminKey, nil),
		h.WithKey("").Do("GET /v1/nowhere?key="+public.Key, nil),
	}
	_, err = site.DB().Exec(t.Context(), `ALTER TABLE hotness.snapshots RENAME TO broken`)
	require.NoError(t, err)
	failure := h.WithKey("").Do("GET /v1/boards/hot/history?at=2030-01-01T00:00:00Z&key="+public.Key, nil)
	assert.Equal(t, http.StatusInternalServerError, failure.Status)
	assert.NotContains(t, failure.Body, "snapshots")
	for _, path := range []string{"/v1/status", "/metrics", "/v1/audit", "/v1/keys"} {
		answers = append(answers, h.Must("GET "+path, nil))
	}
	require.NoError(t, h.Stop())

	assert.Contains(t, shown.String(), "request failed")
	for _, answer := range answers {
		shown.WriteString(answer.Body)
	}
	for _, secret := range []string{"s3cret", ":" + password + "@", apptest.AdminKey, public.Key, "203.0.113.7"} {
		assert.NotContains(t, shown.String(), secret)
	}
}
