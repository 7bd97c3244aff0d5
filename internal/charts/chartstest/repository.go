package chartstest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"sigs.k8s.io/yaml"
)

// Repository is an HTTP chart repository.
type Repository struct {
	server

	mu       sync.Mutex
	entries  map[string][]indexEntry
	archives map[string][]byte
}

type indexEntry struct {
	APIVersion string   `json:"apiVersion"`
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Digest     string   `json:"digest"`
	URLs       []string `json:"urls"`
}

// NewRepository starts an empty repository, which stops when the test ends.
func NewRepository(t testing.TB, options Options) *Repository {
	t.Helper()
	r := &Repository{entries: map[string][]indexEntry{}, archives: map[string][]byte{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /charts/index.yaml", r.serveIndex)
	mux.HandleFunc("GET /charts/{file}", r.serveArchive)
	r.start(t, options, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if r.admit(w, req) {
			mux.ServeHTTP(w, req)
		}
	}))
	return r
}

// RepoURL returns the URL that helm --repo takes.
func (r *Repository) RepoURL() string { return r.http.URL + "/charts" }

// URL returns the URL by which Trellis finds the named chart in the index.
func (r *Repository) URL(name string) string { return r.RepoURL() + "/" + name }

// ArchiveURL returns the direct URL of one version's archive.
func (r *Repository) ArchiveURL(name, version string) string { return r.URL(fileName(name, version)) }

// Push lists archive under a name and version, in place of any that was there.
func (r *Repository) Push(name, version string, archive []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	others := slices.DeleteFunc(r.entries[name], func(e indexEntry) bool { return e.Version == version })
	r.entries[name] = slices.Insert(others, 0, indexEntry{
		APIVersion: "v2",
		Name:       name,
		Version:    version,
		Digest:     fmt.Sprintf("%x", sha256.Sum256(archive)),
		URLs:       []string{fileName(name, version)},
	})
	r.archives[fileName(name, version)] = archive
}

func fileName(name, version string) string { return name + "-" + version + ".tgz" }

func (r *Repository) serveIndex(w http.ResponseWriter, _ *http.Request) {
	r.mu.Lock()
	index, err := yaml.Marshal(struct {
		APIVersion string                  `json:"apiVersion"`
		Entries    map[string][]indexEntry `json:"entries"`
	}{"v1", r.entries})
	r.mu.Unlock()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	_, _ = w.Write(index)
}

func (r *Repository) serveArchive(w http.ResponseWriter, req *http.Request) {
	r.mu.Lock()
	archive, ok := r.archives[req.PathValue("file")]
	r.mu.Unlock()
	if !ok {
		http.NotFound(w, req)
		return
	}
	if req.Method == http.MethodGet {
		r.downloads.Add(1)
	}
	_, _ = w.Write(archive)
}
