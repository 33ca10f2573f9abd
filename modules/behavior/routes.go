package behavior

import (
	"net/http"

	"github.com/hotboard/hotboard/platform/httpapi"
)

// Routes adds the module's calls to the API.
func (m *Module) Routes(api *httpapi.API) {
	httpapi.Register(api, httpapi.Operation{
		ID: "send-events", Route: "POST /v1/events", Access: httpapi.Senders,
		Status: http.StatusAccepted, Request: eventBatch{}, MaxBody: maxEventsBytes,
		Tag: "Events", Summary: "Send up to 10,000 events",
		Description: "Answers once the events are durable; each then counts exactly once. A 422 names the bad events and stores none. " +
			"After a 503 or no answer, resending with the same ids is safe.\n\n" +
			"A public key may send up to 1,000 views, and nothing else. They get the server's time and a reader that the server derives, " +
			"and a 429 past the rate limit. Those from crawlers or of articles that are not listed are filtered.",
	}, m.postEvents)
	m.statisticsRoutes(api)
	m.readerRoutes(api)
	m.searchRoutes(api)
	m.importRoutes(api)
}

func (m *Module) statisticsRoutes(api *httpapi.API) {
	const tag = "Statistics"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-site-stats", Route: "GET /v1/stats", Access: httpapi.Staff,
		Tag: tag, Summary: "Read the site's counts",
	}, m.getSiteStats)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-article-stats", Route: "GET /v1/articles/{id}/stats", Access: httpapi.Staff,
		Tag: tag, Summary: "Read an article's counts", Description: "The article need not be registered.",
	}, m.getArticleStats)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-site-series", Route: "GET /v1/stats/series", Access: httpapi.Staff,
		Tag: tag, Summary: "Read the site's or a channel's counts by hour or day",
		Description: "A channel's counts are those of the articles that are in it now.",
	}, m.getSiteSeries)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-article-series", Route: "GET /v1/articles/{id}/stats/series", Access: httpapi.Staff,
		Tag: tag, Summary: "Read an article's counts by hour or day",
	}, m.getArticleSeries)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-changed-counts", Route: "GET /v1/stats/changes", Access: httpapi.Staff,
		Tag: tag, Summary: "Follow the articles whose totals changed",
		Description: "Without a cursor it starts with every article that has counts. Keep the last `next_cursor`, which never expires, and call again.",
	}, m.listChanges)
	httpapi.Register(api, httpapi.Operation{
		ID: "correct-counts", Route: "POST /v1/articles/{id}/corrections", Access: httpapi.Admins,
		Tag: tag, Summary: "Subtract fraudulent counts from one hour of an article", Description: "Totals, days and boards follow. It is audited.",
	}, m.correct)
}

func (m *Module) readerRoutes(api *httpapi.API) {
	const tag = "Readers"
	httpapi.Register(api, httpapi.Operation{
		ID: "get-reader-state", Route: "GET /v1/readers/{id}/state", Access: httpapi.Writers,
		Tag: tag, Summary: "Read what a reader has liked and collected among up to 100 articles",
	}, m.getReaderState)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-collection", Route: "GET /v1/readers/{id}/collection", Access: httpapi.Writers,
		Tag: tag, Summary: "List a reader's collection, newest first",
	}, m.listCollection)
	httpapi.Register(api, httpapi.Operation{
		ID: "export-reader", Route: "GET /v1/readers/{id}", Access: httpapi.Admins,
		Tag: tag, Summary: "Export all that is held on a reader",
	}, m.exportReader)
	httpapi.Register(api, httpapi.Operation{
		ID: "erase-reader", Route: "DELETE /v1/readers/{id}", Access: httpapi.Admins,
		Tag: tag, Summary: "Erase a reader",
		Description: "Their likes, collections and identified comments leave the counts, and their searches and dead letters go. " +
			"The 204 says that it is complete. After a 504 it is still under way; call again to wait for it.",
	}, m.eraseReader)
}

func (m *Module) searchRoutes(api *httpapi.API) {
	const tag = "Searches"
	httpapi.Register(api, httpapi.Operation{
		ID: "send-searches", Route: "POST /v1/searches", Access: httpapi.Writers, Status: http.StatusAccepted, MaxBody: maxSearchesBytes,
		Tag: tag, Summary: "Record up to 1,000 searches", Description: "To add a click later, send the search again with the same id.",
	}, m.postSearches)
	httpapi.Register(api, httpapi.Operation{
		ID: "export-searches", Route: "GET /v1/searches", Access: httpapi.Admins,
		Response: search{}, ResponseType: ndjson, Untimed: true,
		Tag: tag, Summary: "Export the searches of a time range, one a line, oldest first",
	}, m.exportSearches)
	httpapi.Register(api, httpapi.Operation{
		ID: "get-trending-searches", Route: "GET /v1/searches/trending", Access: httpapi.AnyKey, Response: queryBoard{}, Also: httpapi.NotModified,
		Tag: tag, Summary: "Read the queries that most readers made",
		Description: "A public key sees only those that enough distinct readers made, by default 5.",
	}, m.getTrendingQueries)
}
