package charts_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/charts"
)

func TestFetchReadsAnIndex(t *testing.T) {
	data := version(t, "1.0.0")
	listing := func(fields string) string {
		return "apiVersion: v1\nentries:\n  app:\n  - {version: 1.0.0, " + fields + "}\n"
	}
	// An empty want means that the chart is fetched.
	for _, tc := range []struct {
		why, index string
		invalid    bool
		want       string
	}{
		{"a relative URL", listing("urls: [files/app.tgz], digest: HEX"), false, ""},
		{"one from the root", listing("urls: [/repo/files/app.tgz], digest: 'sha256:HEX'"), false, ""},
		{"an absolute one", listing("urls: ['SERVER/repo/files/app.tgz?key=k']"), false, ""},
		{"a mark and CRLF", "\ufeff" + strings.ReplaceAll(listing("urls: [files/app.tgz]"), "\n", "\r\n"), false, ""},
		{
			"other charts are not even parsed",
			"apiVersion: v1\nentries:\n  a:\n  - bad: [\n\n    app:\n  app:\n  - version: 1.0.0\n    urls:\n    - files/app.tgz\n  z:\n  - bad: [\ngenerated: now\n",
			false, "",
		},
		{"unless they hold an anchor", "apiVersion: v1\nentries:\n  a:\n  - &x {version: 1.0.0, urls: [files/app.tgz]}\n  app:\n  - *x\n", false, ""},
		{"another layout", "apiVersion: v1\nentries:\n    app:\n        - null\n        - {version: 1.0.0, urls: [files/app.tgz]}\n", false, ""},

		{"another digest", listing("urls: [files/app.tgz], digest: abc"), false, "but the index lists sha256:abc"},
		{"a missing archive", listing("urls: [gone.tgz]"), false, "/repo/gone.tgz: the server answered 404"},
		{"no URL", listing("urls: []"), false, "gives no URL"},
		{"a move to a registry", listing("urls: ['oci://host.invalid/app:1.0.0']"), true, "use that as the chart's URL"},
		{"a file URL", listing("urls: ['file:///app.tgz']"), true, "not an HTTP URL"},
		{"a misspelt name", "apiVersion: v1\nentries:\n  apps:\n  - version: 1.0.0\n", false, `no chart "app"; available: apps`},
		{"a login page", "<html>Sign in</html>", false, "not a chart repository's index"},
		{"an empty file", "", false, "no apiVersion"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, req *http.Request) {
				switch req.URL.RequestURI() {
				case "/repo/index.yaml?key=k":
					fill := strings.NewReplacer("SERVER", "http://"+req.Host, "HEX", strings.TrimPrefix(charts.Digest(data), "sha256:"))
					_, _ = fill.WriteString(w, tc.index)
				case "/repo/files/app.tgz?key=k":
					// Object stores are often set up like this.
					w.Header().Set("Content-Encoding", "gzip")
					_, _ = w.Write(data)
				default:
					http.NotFound(w, req)
				}
			})
			if src := (charts.Source{URL: server + "/repo/app?key=k"}); tc.want == "" {
				wantVersion(t, src, "1.0.0")
			} else {
				wantFetchError(t, src, tc.invalid, tc.want)
			}
		})
	}
}

func TestFetchAnArchiveOfAnotherVersion(t *testing.T) {
	data := version(t, "1.0.0")
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(data) })
	wantFetchError(t, charts.Source{URL: server + "/app.tgz", Version: "2.0.0"}, true, "leads to version 1.0.0")
}

func TestFetchStopsAnEndlessBody(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for block := make([]byte, 1<<20); ; {
			if _, err := w.Write(block); err != nil {
				return
			}
		}
	})
	wantFetchError(t, charts.Source{URL: server + "/app.tgz"}, true, "limit of 10 MiB")
	wantFetchError(t, charts.Source{URL: server + "/app"}, false, "index.yaml: larger than the limit of 64 MiB")
}
