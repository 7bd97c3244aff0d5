package tunnel

import (
	"net/http"
	"strings"
)

// Bearer returns a request's token, or "" if it has none. It leaves the header in the one
// form that an API server cannot take for anonymous, as it does one with a second space.
func Bearer(header http.Header) string {
	values := header.Values("Authorization")
	if len(values) != 1 {
		return ""
	}
	words := strings.Fields(values[0])
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return ""
	}
	header.Set("Authorization", "Bearer "+words[1])
	return words[1]
}

// ErrNoToken answers a person's request for which Bearer finds nothing.
var ErrNoToken = Refuse(http.StatusUnauthorized, "the request has no bearer token; get a kubeconfig with `trellis access`")
