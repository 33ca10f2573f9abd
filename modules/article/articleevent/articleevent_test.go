package articleevent

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWireNamesNeverChange(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "article.changes", ChangesTopic)
	encoded, err := json.Marshal([]Change{{"a", 1, nil}, {"b", 2, &Article{
		"b", "t", "c", time.Unix(0, 0).UTC(), Down, "/u", "desk", []string{"x"}, json.RawMessage(`{"k":1}`),
	}}})
	require.NoError(t, err)
	assert.JSONEq(t, `[{"id":"a","version":1,"article":null},{"id":"b","version":2,"article":{"id":"b","title":"t","channel":"c",
		"published_at":"1970-01-01T00:00:00Z","status":"down","url":"/u","author":"desk","tags":["x"],"metadata":{"k":1}}}]`, string(encoded))
}
