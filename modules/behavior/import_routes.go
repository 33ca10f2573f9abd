package behavior

import (
	"github.com/hotboard/hotboard/platform/httpapi"
)

func (m *Module) importRoutes(api *httpapi.API) {
	const tag = "Import and export"
	httpapi.Register(api, httpapi.Operation{
		ID: "open-import", Route: "PUT /v1/imports/{id}", Access: httpapi.Writers,
		Tag: tag, Summary: "Start an import of past events, or find where it stopped",
		Description: "Stage its events, take steps until it is done, then delete it. `hotboard import events` does all that. " +
			"An import that is left alone for a day is deleted.",
	}, m.openImport)
	httpapi.Register(api, httpapi.Operation{
		ID: "stage-import-events", Route: "POST /v1/imports/{id}/events", Access: httpapi.Writers,
		Request: eventBatch{}, MaxBody: maxEventsBytes,
		Tag: tag, Summary: "Stage up to 10,000 past events, in any order",
		Description: "Each needs `at`. Nothing counts before the first step. Sending a batch again is harmless.",
	}, m.stageImport)
	httpapi.Register(api, httpapi.Operation{
		ID: "step-import", Route: "POST /v1/imports/{id}/steps", Access: httpapi.Writers,
		Tag: tag, Summary: "Count the next staged events", Description: "The first step ends staging.",
	}, m.stepImport)
	httpapi.Register(api, httpapi.Operation{
		ID: "delete-import", Route: "DELETE /v1/imports/{id}", Access: httpapi.Writers, Untimed: true,
		Tag: tag, Summary: "Delete an import and its staged events", Description: "What it has counted stays.",
	}, m.deleteImport)
	httpapi.Register(api, httpapi.Operation{
		ID: "declare-imported-file", Route: "PUT /v1/imported-files/{id}", Access: httpapi.Writers,
		Tag: tag, Summary: "State how a file of events is read, before counting it",
		Description: "The settings are kept for ever. If one had another value for this file before, the answer is 409: its rows would count twice.",
	}, m.declareFileReading)
	httpapi.Register(api, httpapi.Operation{
		ID: "set-baselines", Route: "POST /v1/baselines", Access: httpapi.Writers, MaxBody: maxBaselinesBytes,
		Tag: tag, Summary: "State what the counts of up to 1,000 articles were at a time",
		Description: "A total becomes its baseline plus what happened since. A baseline enters no day, replaces the one before, " +
			"and is not raised by imported events from before it. It is audited.",
	}, m.setBaselines)
	httpapi.Register(api, httpapi.Operation{
		ID: "list-article-counts", Route: "GET /v1/stats/articles", Access: httpapi.Staff,
		Tag: tag, Summary: "List every article's counts, in all or by day",
		Description: "In the order of the ids' bytes, registered or not.",
	}, m.listCounts)
}
