package dashboard_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hotboard/hotboard/app/apptest"
)

func TestFilesNeedNoKeyAndAreRevalidated(t *testing.T) {
	t.Parallel()
	anyone := start(t, apptest.OwnDatabase).WithKey("")
	for path, mediaType := range map[string]string{
		"/": "text/html", "/static/main.js": "text/javascript", "/static/styles/theme.css": "text/css", "/hotboard.js": "text/javascript",
	} {
		file := anyone.Must("GET "+path, nil)
		assert.Contains(t, file.Header.Get("Content-Type"), mediaType, path)
		assert.Equal(t, http.StatusNotModified, anyone.Do("GET "+path, nil, "If-None-Match", file.Header.Get("ETag")).Status, path)
	}
	policy := anyone.Must("GET /", nil).Header.Get("Content-Security-Policy")
	assert.Contains(t, policy, "default-src 'none'")
	assert.Contains(t, policy, "frame-ancestors 'none'")
	assert.NotContains(t, policy, "unsafe")
	anyone.Refused(http.StatusNotFound, "GET /static/", nil)
	anyone.Refused(http.StatusNotFound, "GET /v1/nothing", nil)
}
