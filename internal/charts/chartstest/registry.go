package chartstest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	manifestType = "application/vnd.oci.image.manifest.v1+json"
	configType   = "application/vnd.cncf.helm.config.v1+json"
	chartType    = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

	// tagsPerPage is small, so that a few tags make a client follow links.
	tagsPerPage = 3
)

var registryPath = regexp.MustCompile(`^/v2/charts/(.+)/(manifests|blobs|tags)/([^/]+)$`)

// Registry is the pull side of an OCI registry.
type Registry struct {
	server
	token string

	mu    sync.Mutex
	blobs map[string]blob              // by digest
	tags  map[string]map[string]string // chart name, tag, manifest digest
}

type blob struct {
	mediaType string
	data      []byte
}

// NewRegistry starts an empty registry, which stops when the test ends.
func NewRegistry(t testing.TB, options Options) *Registry {
	t.Helper()
	r := &Registry{token: rand.Text(), blobs: map[string]blob{}, tags: map[string]map[string]string{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /token", r.serveToken)
	mux.HandleFunc("GET /v2/", r.serveAPI)
	r.start(t, options, mux)
	return r
}

// URL returns the oci:// URL of the named chart.
func (r *Registry) URL(name string) string { return "oci://" + r.Host() + "/charts/" + name }

// Push stores archive under a version or any other tag, which moves if it
// exists. It returns the manifest's digest, the one that follows @ in a URL.
func (r *Registry) Push(name, tag string, archive []byte) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, config := r.store(configType, fmt.Appendf(nil, `{"apiVersion":"v2","name":%q,"version":%q}`, name, tag))
	_, layer := r.store(chartType, archive)
	digest, _ := r.store(manifestType, fmt.Appendf(nil,
		`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType, config, layer))
	if r.tags[name] == nil {
		r.tags[name] = map[string]string{}
	}
	r.tags[name][strings.ReplaceAll(tag, "+", "_")] = digest
	return digest
}

func (r *Registry) store(mediaType string, data []byte) (digest, descriptor string) {
	digest = fmt.Sprintf("sha256:%x", sha256.Sum256(data))
	r.blobs[digest] = blob{mediaType: mediaType, data: data}
	return digest, fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digest, len(data))
}

func (r *Registry) serveToken(w http.ResponseWriter, req *http.Request) {
	if r.admit(w, req) {
		_ = json.NewEncoder(w).Encode(map[string]string{"token": r.token})
	}
}

func (r *Registry) authorize(w http.ResponseWriter, req *http.Request) bool {
	if !r.options.Bearer {
		return r.admit(w, req)
	}
	if req.Header.Get("Authorization") == "Bearer "+r.token {
		return true
	}
	w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="%s/token",service="charts"`, r.http.URL))
	http.Error(w, "unauthorized", http.StatusUnauthorized)
	return false
}

func (r *Registry) serveAPI(w http.ResponseWriter, req *http.Request) {
	if !r.authorize(w, req) || req.URL.Path == "/v2/" {
		return
	}
	match := registryPath.FindStringSubmatch(req.URL.Path)
	if match == nil {
		http.NotFound(w, req)
		return
	}
	name, kind, reference := match[1], match[2], match[3]

	r.mu.Lock()
	tags := slices.Sorted(maps.Keys(r.tags[name]))
	if digest, ok := r.tags[name][reference]; ok && kind == "manifests" {
		reference = digest
	}
	found, ok := r.blobs[reference]
	r.mu.Unlock()

	switch {
	case len(tags) > 0 && kind == "tags":
		serveTags(w, req, tags)
	case len(tags) > 0 && ok:
		r.serveBlob(w, req, reference, found)
	default:
		http.NotFound(w, req)
	}
}

func (r *Registry) serveBlob(w http.ResponseWriter, req *http.Request, digest string, b blob) {
	if b.mediaType == chartType && req.Method == http.MethodGet {
		r.downloads.Add(1)
	}
	w.Header().Set("Content-Type", b.mediaType)
	w.Header().Set("Content-Length", strconv.Itoa(len(b.data)))
	w.Header().Set("Docker-Content-Digest", digest)
	_, _ = w.Write(b.data)
}

func serveTags(w http.ResponseWriter, req *http.Request, tags []string) {
	last := req.URL.Query().Get("last")
	tags = slices.DeleteFunc(tags, func(tag string) bool { return tag <= last })
	if len(tags) > tagsPerPage {
		tags = tags[:tagsPerPage]
		w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, req.URL.Path, tags[len(tags)-1]))
	}
	_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
}
