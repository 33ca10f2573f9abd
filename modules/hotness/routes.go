package hotness

import (
	"net/http"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// Routes adds the module's calls to the API.
func (m *Module) Routes(api *httpapi.API) {
	m.boardRoutes(api)
	m.editorialRoutes(api)
	m.formulaRoutes(api)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-counts", Route: "GET /v1/counts", Access: httpapi.AnyKey, Response: countsList{}, Also: httpapi.NotModified,
		Tag: "Statistics", Summary: "Read the lifetime counts of up to 100 articles",
		Description: "For a public key, articles that are not listed are left out.",
	}, m.getCounts)
}

func (m *Module) boardRoutes(api *httpapi.API) {
	const tag = "Boards"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-board", Route: "GET /v1/boards/{board}", Access: httpapi.AnyKey, Response: boardPage{}, Also: httpapi.NotModified, Untimed: true,
		Tag: tag, Summary: "Read a board",
	}, m.getBoard)
	httpapi.Register(api, httpapi.Operation{
		ID: "stream-board", Route: "GET /v1/boards/{board}/stream", Access: httpapi.AnyKey,
		Response: "", ResponseType: eventStream, Untimed: true,
		Tag: tag, Summary: "Follow a board as Server-Sent Events",
		Description: "Each event is named `board` and its data is what `GET /v1/boards/{board}` answers: " +
			"at once, and then whenever it has changed, at most once a second. A comment is sent after 15 quiet seconds.",
	}, m.streamBoard)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-feed", Route: "GET /v1/feed", Access: httpapi.AnyKey, Response: feedPage{}, Also: httpapi.NotModified,
		Tag: tag, Summary: "Read the feed",
		Description: "The top 30 of a board as they stood at the first page, then every other listed article, newest first. " +
			"A cursor lasts 24 hours, and then gets a 410.",
	}, m.getFeed)
	httpapi.Register(api, httpapi.Operation{
		ID: "explain-rank", Route: "GET /v1/boards/{board}/articles/{id}", Access: httpapi.Staff,
		Tag: tag, Summary: "Explain an article's place on a board, or its absence",
	}, m.explain)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-past-board", Route: "GET /v1/boards/{board}/history", Access: httpapi.AnyKey, Response: pastBoard{}, Also: httpapi.NotModified,
		Tag: tag, Summary: "Read a board as it stood at a past time",
	}, m.getPastBoard)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-peaks", Route: "GET /v1/articles/{id}/peaks", Access: httpapi.Staff,
		Tag: tag, Summary: "Read an article's best ranks",
	}, m.getPeaks)
}

func (m *Module) editorialRoutes(api *httpapi.API) {
	const tag = "Editorial"
	httpapi.Register(api, httpapi.Operation{
		ID: "create-rule", Route: "POST /v1/rules", Access: httpapi.Editors, Status: http.StatusCreated,
		Tag: tag, Summary: "Pin, boost, bury, exclude or take down an article, or cap authors", Description: "Rules never alter counts.",
	}, m.createRule)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-rules", Route: "GET /v1/rules", Access: httpapi.Editors,
		Tag: tag, Summary: "List rules, newest first",
	}, m.listRules)
	httpapi.Register(api, httpapi.Operation{
		ID: "delete-rule", Route: "DELETE /v1/rules/{id}", Access: httpapi.Editors,
		Tag: tag, Summary: "Lift a rule",
	}, m.deleteRule)
}

func (m *Module) formulaRoutes(api *httpapi.API) {
	const tag = "Formula"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-formula", Route: "GET /v1/formula", Access: httpapi.Staff,
		Tag: tag, Summary: "Read the formula in force",
	}, m.getFormula)
	httpapi.Register(api, httpapi.Operation{
		ID: "change-formula", Route: "PATCH /v1/formula", Access: httpapi.Admins,
		Tag: tag, Summary: "Change the formula",
		Description: "Omitted fields keep their values. It takes effect on every replica, and from then on outranks the settings.",
	}, m.changeFormula)
	httpapi.Register(api, httpapi.Operation{
		ID: "preview-formula", Route: "POST /v1/boards/{board}/preview", Access: httpapi.Editors,
		Tag: tag, Summary: "Compare a board with what a change to the formula would make of it",
	}, m.previewFormula)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-formulas", Route: "GET /v1/formula/versions", Access: httpapi.Staff,
		Tag: tag, Summary: "List the formula's versions, newest first",
	}, m.listFormulas)
	httpapi.Register(api, httpapi.Operation{
		ID: "restore-formula", Route: "POST /v1/formula/versions/{version}/restore", Access: httpapi.Admins,
		Tag: tag, Summary: "Apply an earlier formula again, as a new version",
	}, m.restoreFormula)
}
