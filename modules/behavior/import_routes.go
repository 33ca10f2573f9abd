package behavior

import "github.com/hotboard/hotboard/platform/httpapi"

func (*Module) importRoutes(*httpapi.API) {}
