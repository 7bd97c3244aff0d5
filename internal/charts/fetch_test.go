package charts_test

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

const password = "hunter2"

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func version(t *testing.T, v string) []byte {
	t.Helper()
	return chartstest.Archive(t, chartstest.Files("app", v))
}

func wantVersion(t *testing.T, src charts.Source, want string) {
	t.Helper()
	got, err := charts.Fetch(t.Context(), src)
	must(t, err)
	if got.Version != want || got.Digest != charts.Digest(version(t, want)) {
		t.Errorf("got version %s with digest %s, want %s", got.Version, got.Digest, want)
	}
}

func wantFetchError(t *testing.T, src charts.Source, invalid bool, want string) {
	t.Helper()
	_, err := charts.Fetch(t.Context(), src)
	wantError(t, err, invalid, want)
	if strings.Contains(err.Error(), password) {
		t.Errorf("the error holds the password: %v", err)
	}
}

func TestFetchChoosesAVersion(t *testing.T) {
	registry := chartstest.NewRegistry(t, chartstest.Options{})
	repository := chartstest.NewRepository(t, chartstest.Options{})
	for _, v := range []string{"1.2.0", "1.10.0", "1.9.0", "v1.11.0", "2.0.0+build.7", "3.0.0-rc.1", "0.1.0"} {
		registry.Push("app", v, version(t, v))
		repository.Push("app", v, version(t, v))
	}
	registry.Push("app", "20240101", version(t, "0.1.0"))

	for kind, url := range map[string]string{"registry": registry.URL("app"), "repository": repository.URL("app")} {
		source := func(v string) charts.Source { return charts.Source{URL: url, Version: v, PlainHTTP: true} }
		rows := []struct{ why, version, want string }{
			{"exact", "1.9.0", "1.9.0"},
			{"the highest that is stable", "", "2.0.0+build.7"},
			{"by number, not by text", ">=1.0.0 <1.11.0", "1.10.0"},
			{"with a v", "^1", "v1.11.0"},
			{"a range that could be a tag", "1.2", "1.2.0"},
			{"build metadata", "2.0.0+build.7", "2.0.0+build.7"},
			{"a pre-release on request", ">=3.0.0-0", "3.0.0-rc.1"},
		}
		for _, tc := range rows {
			t.Run(kind+"/"+tc.why, func(t *testing.T) { wantVersion(t, source(tc.version), tc.want) })
		}
		t.Run(kind+"/errors", func(t *testing.T) {
			const available = "available: 3.0.0-rc.1, 2.0.0+build.7, v1.11.0, 1.10.0, 1.9.0 and 2 more"
			wantFetchError(t, source("9.9.9"), false, url+`: no version matches "9.9.9"; `+available)
			wantFetchError(t, source("^9"), false, available)
			wantFetchError(t, source(">>1"), true, "semver range")
		})
	}
	if registry.Downloads() != repository.Downloads() || registry.Downloads() != 7 {
		t.Errorf("want one download for each fetch, got %d and %d", registry.Downloads(), repository.Downloads())
	}
}

func TestFetchWithCredentialsAndCA(t *testing.T) {
	guarded := chartstest.Options{TLS: true, Username: "user", Password: password}
	basic, repository := chartstest.NewRegistry(t, guarded), chartstest.NewRepository(t, guarded)
	guarded.Bearer = true
	bearer := chartstest.NewRegistry(t, guarded)
	basic.Push("app", "1.0.0", version(t, "1.0.0"))
	bearer.Push("app", "1.0.0", version(t, "1.0.0"))
	repository.Push("app", "1.0.0", version(t, "1.0.0"))
	dockerConfig := func(host, login string) []byte {
		return fmt.Appendf(nil, `{"credsStore": "unused", "auths": {%q: {"auth": %q}}}`, host, base64.StdEncoding.EncodeToString([]byte(login)))
	}

	for _, tc := range []struct {
		why, url, host string
		ca, otherCA    []byte
	}{
		{"basic registry", basic.URL("app"), basic.Host(), basic.CA(), bearer.CA()},
		{"bearer registry", bearer.URL("app"), bearer.Host(), bearer.CA(), basic.CA()},
		{"repository", repository.URL("app"), repository.Host(), repository.CA(), basic.CA()},
		{"archive", repository.ArchiveURL("app", "1.0.0"), repository.Host(), repository.CA(), nil},
	} {
		t.Run(tc.why, func(t *testing.T) {
			wantVersion(t, charts.Source{URL: tc.url, CA: tc.ca, Username: "user", Password: password}, "1.0.0")
			wantVersion(t, charts.Source{URL: tc.url, CA: tc.ca, DockerConfigJSON: dockerConfig("https://"+tc.host+"/v1/", "user:"+password)}, "1.0.0")

			const refused = "401 Unauthorized: check the credentials"
			wantFetchError(t, charts.Source{URL: tc.url, CA: tc.ca}, false, refused)
			wantFetchError(t, charts.Source{URL: tc.url, CA: tc.ca, Username: "other", Password: password}, false, refused)
			wantFetchError(t, charts.Source{URL: tc.url, CA: tc.ca, DockerConfigJSON: dockerConfig("elsewhere.invalid", "user:"+password)}, false, refused)
			wantFetchError(t, charts.Source{URL: tc.url, CA: tc.ca, DockerConfigJSON: dockerConfig(tc.host, password)}, false, "Docker config is malformed")
			wantFetchError(t, charts.Source{URL: tc.url, CA: tc.otherCA}, false, "give the server's CA")
			wantFetchError(t, charts.Source{URL: tc.url, CA: []byte("junk")}, false, "no PEM certificate")
		})
	}
}

func TestFetchKeepsCredentialsAtHome(t *testing.T) {
	data := version(t, "1.0.0")
	// Another port of the same host is where net/http would still send them.
	elsewhere := serve(t, func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "" || req.Referer() != "" {
			t.Errorf("%s got the headers %v", req.URL, req.Header)
		}
		switch req.URL.Path {
		case "/hop":
			http.Redirect(w, req, "/app.tgz", http.StatusFound)
		case "/locked":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			_, _ = w.Write(data)
		}
	})
	home := serve(t, func(w http.ResponseWriter, req *http.Request) {
		_, got, _ := req.BasicAuth()
		switch {
		case got != password:
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		case req.URL.Path == "/index.yaml":
			_, _ = fmt.Fprintf(w, `{"apiVersion": "v1", "entries": {"app": [
				{"version": "1.0.0", "urls": ["%[1]s/app.tgz"]}, {"version": "2.0.0", "urls": ["%[1]s/locked"]}]}}`, elsewhere)
		case req.URL.Path == "/moved.tgz":
			http.Redirect(w, req, "/app.tgz", http.StatusFound)
		case strings.Contains(req.URL.Path, "/manifests/"):
			writeManifest(w, chartLayer, charts.Digest(data), len(data))
		default:
			http.Redirect(w, req, elsewhere+"/hop", http.StatusTemporaryRedirect)
		}
	})
	src := charts.Source{Version: "1.0.0", Username: "user", Password: password, PlainHTTP: true}
	for _, src.URL = range []string{home + "/moved.tgz", ociURL(home), home + "/app"} {
		wantVersion(t, src, "1.0.0")
	}
	src.Version = "2.0.0"
	wantFetchError(t, src, false, "credentials go only to "+home)
}

func TestFetchFromAFailingServer(t *testing.T) {
	for _, tc := range []struct {
		why     string
		handler http.HandlerFunc
		want    string
	}{
		{"it echoes the password", func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"errors": [{"code": "DENIED", "message": "`+password+`"}]}`, http.StatusBadGateway)
		}, "502 Bad Gateway"},
		{"it redirects for ever, to a signed URL", func(w http.ResponseWriter, req *http.Request) {
			http.Redirect(w, req, "/again?signature="+password, http.StatusFound)
		}, "10 redirects"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			server := serve(t, tc.handler)
			for _, url := range []string{server + "/app", server + "/app.tgz?token=" + password, ociURL(server)} {
				wantFetchError(t, charts.Source{URL: url, Username: "user", Password: password, PlainHTTP: true}, false, tc.want)
			}
		})
	}
}

func TestFetchEndsWithItsContext(t *testing.T) {
	for _, form := range []func(string) string{ociURL, func(server string) string { return server + "/app" }} {
		ctx, cancel := context.WithCancel(t.Context())
		server := serve(t, func(_ http.ResponseWriter, req *http.Request) {
			cancel()
			<-req.Context().Done()
		})
		_, err := charts.Fetch(ctx, charts.Source{URL: form(server), PlainHTTP: true})
		if !errors.Is(err, context.Canceled) || errors.Is(err, charts.ErrInvalid) {
			t.Errorf("%s: %v", form(server), err)
		}
	}
}

func TestFetchUsesTheProxy(t *testing.T) {
	var tunnels atomic.Int32
	t.Setenv("HTTPS_PROXY", serve(t, func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodConnect && req.Host == "charts.invalid:443" {
			tunnels.Add(1)
		}
		w.WriteHeader(http.StatusTeapot)
	}))
	for _, name := range []string{"https_proxy", "NO_PROXY", "no_proxy"} {
		t.Setenv(name, "")
	}
	for _, url := range []string{"oci://charts.invalid/app", "https://charts.invalid/app"} {
		wantFetchError(t, charts.Source{URL: url}, false, "teapot")
	}
	if tunnels.Load() != 2 {
		t.Errorf("the proxy saw %d tunnels, want 2", tunnels.Load())
	}
}

func TestValidateURL(t *testing.T) {
	digest := charts.Digest(nil)
	// An empty want means that the URL is valid.
	for url, want := range map[string]string{
		"oci://host.invalid:5000/a/app":           "",
		"oci://host.invalid/app:1.0.0+build":      "",
		"oci://host.invalid/app:1.0.0@" + digest:  "",
		"https://host.invalid/app/":               "",
		"http://[::1]:8080/app-1.0.0.tgz?token=x": "",

		"":                                   "supported scheme",
		"bitnami/nginx":                      "supported scheme",
		"file:///app.tgz":                    "supported scheme",
		"https:///app":                       "no host",
		"https://host.invalid/":              "end with the chart's name",
		"https://host.invalid/a/index.yaml":  "end with the chart's name",
		"https://host.invalid/app#1.0.0":     "fragment",
		"oci://host.invalid/App":             "invalid repository",
		"oci://host.invalid/app:":            "is empty",
		"oci://host.invalid/app@sha256:abcd": "invalid digest",
		"oci://host.invalid/app?version=1":   "query",

		"oci://user:" + password + "@host.invalid/app":     "user name or password",
		"https://" + password + "@host.invalid/app":        "user name or password",
		"https://user:" + password + "%@host.invalid/app":  "malformed",
		"https://user:" + password + "/x@host.invalid/app": "malformed",
	} {
		t.Run(cmp.Or(url, "empty"), func(t *testing.T) {
			err := charts.ValidateURL(url)
			if want == "" {
				must(t, err)
				return
			}
			wantError(t, err, true, want)
			if strings.Contains(err.Error(), password) {
				t.Errorf("the error holds the password: %v", err)
			}
		})
	}
}
