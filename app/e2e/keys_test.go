package e2e

import (
	"crypto/sha256"
	"io"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

type apiKey struct {
	ID, Name, Role, Key string
	RevokedAt           time.Time `json:"revoked_at"`
}

func newKey(admin apptest.Client, role string) apiKey {
	return apptest.Decode[apiKey](admin.Must("POST /v1/keys", M{"name": "a key", "role": role}))
}

func TestAKeyWorksOnEveryReplicaUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	other := h.Start()
	key := newKey(h.Client, "write")
	assert.Regexp(t, `^hb_write_[a-z2-7]{26}$`, key.Key)
	described := apiKey{ID: key.ID, Name: "a key", Role: "write"}
	assert.Equal(t, described, apptest.Get[apiKey](other.WithKey(key.Key), "/v1/me"), "at once")
	assert.Equal(t, []apiKey{described}, apptest.Get[struct{ Items []apiKey }](h.Client, "/v1/keys").Items)

	h.Must("DELETE /v1/keys/"+key.ID, nil)
	h.WithKey(key.Key).Refused(http.StatusUnauthorized, "GET /v1/me", nil)
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, http.StatusUnauthorized, other.WithKey(key.Key).Do("GET /v1/me", nil).Status)
	})

	h.Clock.Advance(time.Hour)
	h.Must("DELETE /v1/keys/"+key.ID, nil)
	described.RevokedAt = noon
	assert.Equal(t, []apiKey{described}, apptest.Get[struct{ Items []apiKey }](h.Client, "/v1/keys").Items)
	h.Refused(http.StatusNotFound, "DELETE /v1/keys/unknown", nil)
	h.Refused(http.StatusUnprocessableEntity, "POST /v1/keys", M{"name": "a key", "role": "root"}, "body.role")
}

func TestRevokingAKeyEndsItsStreams(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	key := newKey(h.Client, "public")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, h.URL+"/v1/boards/hot/stream?key="+key.Key, nil)
	require.NoError(t, err)
	stream, err := (&http.Client{Timeout: time.Minute}).Do(request)
	require.NoError(t, err)
	defer stream.Body.Close()

	h.Must("DELETE /v1/keys/"+key.ID, nil)
	events, err := io.ReadAll(stream.Body)
	require.NoError(t, err)
	assert.Contains(t, string(events), "event: board")
}

func TestOnlyAKeysHashIsStored(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	key := newKey(h.Client, "admin")
	var (
		hash   []byte
		stored string
	)
	require.NoError(t, h.DB().QueryRow(t.Context(),
		`SELECT (SELECT hash FROM platform.keys), schema_to_xml('platform', true, false, '')::text`).Scan(&hash, &stored))
	assert.Equal(t, sha256.Sum256([]byte(key.Key)), [sha256.Size]byte(hash))
	assert.Contains(t, stored, key.ID)
	assert.NotContains(t, stored, key.Key)
	assert.NotContains(t, stored, apptest.AdminKey)
}

func TestTheFirstAdminKeyIsShownOnce(t *testing.T) {
	t.Parallel()
	site := apptest.NewSite(t, apptest.OwnDatabase, "--admin-key=")
	first := site.Spawn()
	var key string
	for key == "" && first.Output.Scan() {
		key = regexp.MustCompile(`hb_admin_\w+`).FindString(first.Output.Text())
	}
	second := site.Spawn()
	assert.Equal(t, "admin", apptest.Get[apiKey](second.WithKey(key), "/v1/me").Role)
	second.Refused(http.StatusUnauthorized, "GET /v1/me", nil)
	second.Signal(syscall.SIGTERM)
	for second.Output.Scan() {
		assert.NotContains(t, second.Output.Text(), "hb_admin_")
	}
}

func TestTheAdminKeyCommandWorksBesideAServer(t *testing.T) {
	apptest.EachShape(t, func(t *testing.T, shape Shape) {
		h := apptest.Start(t, shape)
		output, err := apptest.Command(t, "admin-key", "--database-url="+h.DatabaseURL, "--data-dir="+h.DataDir).Output()
		require.NoError(t, err)
		assert.Equal(t, "admin", apptest.Get[apiKey](h.WithKey(strings.TrimSpace(string(output))), "/v1/me").Role)
	})
}
