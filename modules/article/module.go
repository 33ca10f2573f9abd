// Package article is the catalogue: which articles exist, what they are
// called, where they belong and whether they are up.
//
// It publishes every change as an articleevent.Change.
package article

import (
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/hotboard/hotboard/modules/article/articleevent"
	"github.com/hotboard/hotboard/platform/bus"
	"github.com/hotboard/hotboard/platform/httpapi"
)

var changesTopic = bus.Topic{Name: articleevent.ChangesTopic, Retention: articleevent.ChangesRetention, Ordered: true}

// A Module is the catalogue. Set every field before use.
type Module struct {
	DB      *pgxpool.Pool
	Bus     *bus.Bus
	Cursors httpapi.Cursors
	Now     func() time.Time
	// Heima switches on the takedown topic of heima-leadnews.
	Heima bool
}

// Subscribe adds the module's consumers to the bus.
func (m *Module) Subscribe() {
	if m.Heima {
		bus.Consume(m.Bus, bus.Consumer[heimaSwitch]{Topic: heimaTopic, Decode: decodeSwitch, Encode: encodeSwitch, Apply: m.applySwitches})
	}
}

// Routes adds the module's calls to the API.
func (m *Module) Routes(api *httpapi.API) {
	const tag = "Articles"
	httpapi.Register(api, httpapi.Operation{
		ID: "put-article", Route: "PUT /v1/articles/{id}", Access: httpapi.Writers,
		Tag: tag, Summary: "Register, edit or take down an article",
		Description: "Replaces the fields, except that an omitted `published_at` or `status` keeps its value.",
		Also:        map[int]string{http.StatusCreated: "The article is new"},
	}, m.putArticle)
	httpapi.Register(api, httpapi.Operation{
		ID: "put-articles", Route: "POST /v1/articles", Access: httpapi.Writers, MaxBody: maxBatchBytes,
		Tag: tag, Summary: "Register or edit up to 1,000 articles", Description: "Each as with PUT; all are stored, or none.",
	}, m.putArticles)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-article", Route: "GET /v1/articles/{id}", Access: httpapi.Staff,
		Tag: tag, Summary: "Read an article, listed or not",
	}, m.getArticle)
	httpapi.Register(api, httpapi.Operation{
		ID: "delete-article", Route: "DELETE /v1/articles/{id}", Access: httpapi.Writers,
		Tag: tag, Summary: "Delete an article", Description: "Erases its fields and keeps its counts. Deleting what is not there succeeds.",
	}, m.deleteArticle)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-articles", Route: "GET /v1/articles", Access: httpapi.Staff,
		Tag: tag, Summary: "List registered articles in the order of their ids",
	}, m.listArticles)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-channels", Route: "GET /v1/channels", Access: httpapi.Staff,
		Tag: tag, Summary: "List channels", Description: "A channel exists for as long as an article names it.",
	}, m.listChannels)
}
