package main

import (
	"errors"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

func TestEndpointOf(t *testing.T) {
	for _, row := range []struct{ why, config, want string }{
		{"the usual form", `{"endpoint":"https://s3.example.org"}`, "https://s3.example.org"},
		{"a trailing slash is no path", `{"endpoint":"http://127.0.0.1:8333/"}`, "http://127.0.0.1:8333"},
		{"there is no default to send keys to", `{}`, ""},
		{"the scheme decides on TLS, so it is not guessed", `{"endpoint":"s3.example.org"}`, ""},
		{"a path would be dropped unnoticed", `{"endpoint":"https://s3.example.org/bucket"}`, ""},
		{"keys belong in the Secret", `{"endpoint":"https://id:key@s3.example.org"}`, ""},
		{"the API server checks no types here", `{"endpoint":1}`, ""},
	} {
		t.Run(row.why, func(t *testing.T) {
			endpoint, err := endpointOf(&apiextensionsv1.JSON{Raw: []byte(row.config)})
			if row.want == "" && !errors.Is(err, errInvalid) || row.want != "" && (err != nil || endpoint.String() != row.want) {
				t.Errorf("got %v, %v; want %q", endpoint, err, row.want)
			}
		})
	}
}
