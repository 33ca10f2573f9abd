package keys

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hotboard/hotboard/platform/httpapi"
)

var originPattern = regexp.MustCompile(`^(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[1-9][0-9]{0,4})?/?$`)

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

// cleanOrigins returns origins as browsers write them in the Origin header.
func cleanOrigins(role httpapi.Role, given []string) ([]string, error) {
	if len(given) > 0 && role != httpapi.RolePublic {
		return nil, httpapi.Invalid("body.origins", "is only for a public key; no other belongs in a web page")
	}
	var origins []string
	for i, origin := range given {
		parts := originPattern.FindStringSubmatch(strings.ToLower(origin))
		if parts == nil {
			return nil, httpapi.Invalid(fmt.Sprintf("body.origins[%d]", i), "must be a scheme and an ASCII host without path or wildcard, such as https://news.example")
		}
		scheme, host, port := parts[1], parts[2], parts[3]
		if port == defaultPorts[scheme] {
			port = ""
		}
		origins = append(origins, scheme+"://"+host+port)
	}
	return origins, nil
}
