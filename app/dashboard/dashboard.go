// Package dashboard serves the pages and scripts that run in a browser.
package dashboard

import "github.com/hotboard/hotboard/platform/httpapi"

// Routes adds the static files to the API.
func Routes(*httpapi.API) {}
