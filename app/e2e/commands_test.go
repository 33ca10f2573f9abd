package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestABadSettingStopsTheStartAndIsNamed(t *testing.T) {
	t.Parallel()
	for setting, cause := range map[string]string{
		"HOTBOARD_TIMEZONE=Mars/Olympus":     "HOTBOARD_TIMEZONE",
		"HOTBOARD_WINDOW=soon":               "HOTBOARD_WINDOW",
		"HOTBOARD_VIEW_DEDUPE=-1m":           "HOTBOARD_VIEW_DEDUPE",
		"HOTBOARD_LISTEN=127.0.0.1":          "HOTBOARD_LISTEN",
		"HOTBOARD_HALF_LIFE=0":               "HOTBOARD_HALF_LIFE",
		"HOTBOARD_WEIGHT_LIKES=NaN":          "HOTBOARD_WEIGHT_LIKES",
		"HOTBOARD_DATABASE_URL=mysql://x":    "HOTBOARD_DATABASE_URL",
		"HOTBOARD_KAFKA_BROKERS=127.0.0.1:1": "needs HOTBOARD_DATABASE_URL",
		"HOTBOARD_RECOMPUTE_CRON=0 2 30 2 *": "HOTBOARD_RECOMPUTE_CRON",
	} {
		cmd := apptest.Command(t, "serve")
		cmd.Env = append(cmd.Env, "HOTBOARD_DATA_DIR="+t.TempDir(), "HOTBOARD_LISTEN=127.0.0.1:0", setting)
		out, err := cmd.CombinedOutput()
		require.Error(t, err, setting)
		assert.Contains(t, string(out), cause)
	}
}

func TestAShutdownKeepsWhatWasAcceptedAndNotYetCounted(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		site := apptest.NewSite(t, shape)
		p := site.Spawn("--window=10s")
		for range 3 {
			p.Must("POST /v1/events", M{"events": apptest.Views("a", 1, now)})
		}
		require.NoError(t, p.Stop())

		p = site.Spawn()
		p.Sync()
		assert.EqualValues(t, 3, p.Stats("a").Total.Views)
	})
}

func TestHealthAndDocsNeedNoKeyAndNoOtherHost(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase).WithKey("")
	for _, path := range []string{"/healthz", "/readyz", "/openapi.json", "/docs/swagger-ui-bundle.js"} {
		assert.Equal(t, http.StatusOK, h.Do("GET "+path, nil).Status, path)
	}
	assert.NotRegexp(t, `(src|href)="(https?:)?//`, h.Must("GET /docs", nil).Body)
}
