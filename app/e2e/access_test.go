package e2e

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hotboard/hotboard/app/apptest"
)

// rolesByRoute returns the roles that the OpenAPI document gives each route, such as "GET /v1/keys".
func rolesByRoute(h apptest.Client) map[string][]string {
	type operation struct {
		Roles []string `json:"x-roles"`
	}
	routes := map[string][]string{}
	for path, item := range apptest.Get[struct {
		Paths map[string]map[string]operation
	}](h.WithKey(""), "/openapi.json").Paths {
		for method, op := range item {
			routes[strings.ToUpper(method)+" "+path] = op.Roles
		}
	}
	return routes
}

// publicReads has a call of each route that a public key may read. A route that
// is opened to the public fails the tests below until it is added here.
var publicReads = map[string][]string{
	"GET /v1/boards/{board}":         {"/v1/boards/hot", "/v1/boards/trending", "/v1/boards/top?period=all", "/v1/boards/hot?channel=c", "/v1/boards/hot?tag=t"},
	"GET /v1/boards/{board}/history": {"/v1/boards/hot/history?at=2099-01-01T00:00:00Z"},
	"GET /v1/boards/{board}/stream":  nil, // it sends the bytes of the board
	"GET /v1/counts":                 {"/v1/counts?article_id=shown&article_id=secret-down&article_id=secret-held&article_id=secret-deleted&article_id=secret-embargoed&article_id=secret-unregistered"},
	"GET /v1/feed":                   {"/v1/feed", "/v1/feed?board=trending&channel=c"},
	"GET /v1/searches/trending":      {"/v1/searches/trending"},
}

func TestEveryOperationRefusesAMissingRevokedOrWeakKey(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	clients := map[string]apptest.Client{"public": h.As("public"), "write": h.As("write"), "editor": h.As("editor"), "admin": h.As("admin")}
	revoked := newKey(h.Client, "admin")
	h.Must("DELETE /v1/keys/"+revoked.ID, nil)

	var keyless, public []string
	for route, roles := range rolesByRoute(h.Client) {
		if roles == nil {
			keyless = append(keyless, route)
			continue
		}
		if slices.Contains(roles, "public") {
			public = append(public, route)
		}
		assert.Contains(t, roles, "admin", route)

		// With a parameter that no call knows, a key that gets through is told so, and nothing happens.
		call := regexp.MustCompile(`\{\w+\}`).ReplaceAllString(route, "x") + "?nonsense=1"
		h.WithKey("").Refused(http.StatusUnauthorized, call, nil, "send a key")
		h.WithKey(revoked.Key).Refused(http.StatusUnauthorized, call, nil, "unknown or revoked")
		for role, client := range clients {
			inHeader, inURL := http.StatusForbidden, http.StatusForbidden
			if slices.Contains(roles, role) {
				if inHeader = http.StatusUnprocessableEntity; role == "public" {
					inURL = inHeader
				}
			}
			client.Refused(inHeader, call, nil)
			h.WithKey("").Refused(inURL, call+"&key="+client.Key, nil)
		}
	}
	assert.ElementsMatch(t, []string{"GET /healthz", "GET /readyz"}, keyless)
	assert.ElementsMatch(t, append(slices.Collect(maps.Keys(publicReads)), "POST /v1/events"), public)
}

func TestOnlyAnAdminManagesKeysAndReadersData(t *testing.T) {
	t.Parallel()
	routes := rolesByRoute(apptest.Start(t, apptest.OwnDatabase).Client)
	for _, route := range []string{
		"POST /v1/keys", "GET /v1/keys", "DELETE /v1/keys/{id}", "GET /v1/readers/{id}", "DELETE /v1/readers/{id}", "GET /v1/searches", "GET /v1/dead-letters",
	} {
		assert.Equal(t, []string{"admin"}, routes[route], route)
	}
}

func TestAPublicKeyLearnsNothingOfUnlistedArticlesOrReaders(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	fields := M{"channel": "c", "tags": []string{"t"}}
	for _, id := range []string{"shown", "secret-down", "secret-held", "secret-deleted"} {
		h.Publish(id, fields)
	}
	h.Publish("secret-embargoed", fields, M{"published_at": noon.Add(day)})
	for _, id := range []string{"shown", "secret-down", "secret-held", "secret-deleted", "secret-embargoed", "secret-unregistered"} {
		h.Send(Event{Type: "like", ArticleID: id, UserID: "secret-reader"})
	}
	h.Must("POST /v1/searches", M{"searches": slices.Repeat([]M{{"query": "secret query", "user_id": "secret-reader"}}, 10)})
	h.Must("POST /v1/jobs/snapshot/runs", nil)
	apptest.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, h.Do("GET "+publicReads["GET /v1/boards/{board}/history"][0], nil).Body, "secret-down")
	})

	h.Publish("secret-down", fields, M{"status": "down"})
	h.Must("DELETE /v1/articles/secret-deleted", nil)
	h.Must("POST /v1/rules", M{"kind": "takedown", "article_id": "secret-held", "note": "secret reason"})
	h.Must("POST /v1/rules", M{"kind": "pin", "article_id": "secret-embargoed", "position": 1})
	h.Must("POST /v1/rules", M{"kind": "boost", "article_id": "shown", "factor": 2, "note": "secret reason"})
	h.Sync()
	require.Contains(t, h.Must("GET /v1/searches/trending", nil).Body, "secret query", "staff see it")

	public := h.As("public")
	for route, paths := range publicReads {
		for _, path := range paths {
			answer := public.Must("GET "+path, nil).Body
			assert.NotContains(t, answer, "secret", path)
			assert.Equal(t, !strings.Contains(route, "searches"), strings.Contains(answer, `"shown"`), path)
		}
	}
}

func TestOnlyAnswersToPublicKeysAreOpenToPagesAndCaches(t *testing.T) {
	t.Parallel()
	h := apptest.Start(t, apptest.OwnDatabase)
	open, closed := h.As("public").Must("GET /v1/boards/hot", nil).Header, h.Must("GET /v1/boards/hot", nil).Header
	assert.Equal(t, "*", open.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "public, max-age=2", open.Get("Cache-Control"))
	assert.Empty(t, closed.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "private, no-cache", closed.Get("Cache-Control"))
}
