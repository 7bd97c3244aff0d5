package charts_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

func ociURL(server string) string { return strings.Replace(server, "http://", "oci://", 1) + "/app" }

func writeManifest(w http.ResponseWriter, layerType, digest string, size int) {
	w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
	_, _ = fmt.Fprintf(w, `{"schemaVersion": 2, "layers": [{"mediaType": %q, "digest": %q, "size": %d}]}`, layerType, digest, size)
}

func TestFetchByTagAndDigest(t *testing.T) {
	registry := chartstest.NewRegistry(t, chartstest.Options{})
	source := func(suffix, v string) charts.Source {
		return charts.Source{URL: registry.URL("app") + suffix, Version: v, PlainHTTP: true}
	}
	digest := registry.Push("app", "stable", version(t, "1.0.0"))
	wantVersion(t, source("", "stable"), "1.0.0")
	wantFetchError(t, source("", ""), false, "no stable version")

	registry.Push("app", "stable", version(t, "2.0.0+b"))
	registry.Push("app", "2.0.0+b", version(t, "2.0.0+b"))
	registry.Push("app", "2", version(t, "2.1.0"))
	registry.Push("app", "broken", []byte("junk"))
	wantVersion(t, source(":stable", ""), "2.0.0+b")
	wantVersion(t, source(":2.0.0+b", "2.0.0+b"), "2.0.0+b")
	wantVersion(t, source("", "2.0.0_b"), "2.0.0+b")
	wantVersion(t, source("", "2"), "2.1.0")
	wantVersion(t, source("@"+digest, "1.x"), "1.0.0")
	wantVersion(t, source(":stable@"+digest, ""), "1.0.0")

	wantFetchError(t, source(":stable", "2.0.0"), true, "give only one")
	wantFetchError(t, source("@"+digest, "2.0.0"), true, "leads to version 1.0.0")
	wantFetchError(t, source(":broken", ""), true, "not a chart archive")
	wantFetchError(t, source("@"+charts.Digest(nil), ""), false, "no such chart, tag or digest")
	wantFetchError(t, source("-typo", "1.0.0"), false, "no such chart, tag or digest")
	wantFetchError(t, charts.Source{URL: registry.URL("app")}, false, "needs plain HTTP")
}

func TestFetchChecksWhatARegistrySends(t *testing.T) {
	data := version(t, "1.0.0")
	for _, tc := range []struct {
		why, layerType, digest string
		size                   int
		invalid                bool
		want                   string
	}{
		{"a container image", "application/vnd.oci.image.layer.v1.tar+gzip", charts.Digest(data), len(data), true, "not a Helm chart"},
		{"too large, by its manifest", chartLayer, charts.Digest(data), charts.MaxPackedBytes + 1, true, "limit of 10 MiB"},
		{"other bytes than promised", chartLayer, charts.Digest(nil), len(data), false, "mismatched digest"},
		{"a digest that is none", chartLayer, "../x", len(data), true, "bad layer digest"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			server := serve(t, func(w http.ResponseWriter, req *http.Request) {
				if strings.Contains(req.URL.Path, "/manifests/") {
					writeManifest(w, tc.layerType, tc.digest, tc.size)
					return
				}
				_, _ = w.Write(data)
			})
			wantFetchError(t, charts.Source{URL: ociURL(server), Version: "1.0.0", PlainHTTP: true}, tc.invalid, tc.want)
		})
	}
}

func TestFetchStopsAnEndlessTagList(t *testing.T) {
	page := `{"tags": [` + strings.Repeat(`"`+strings.Repeat("x", 100)+`",`, 10000) + `"x"]}`
	server := serve(t, func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Link", "<"+req.URL.Path+`>; rel="next"`)
		_, _ = w.Write([]byte(page))
	})
	wantFetchError(t, charts.Source{URL: ociURL(server), PlainHTTP: true}, false, "name an exact version")
}
