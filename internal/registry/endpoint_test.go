package registry

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
)

// stub answers a probe as the cluster that it is told to be. It speaks HTTP/1.1, so each open request has a connection.
type stub struct {
	*httptest.Server
	*http.ServeMux
	clusterID atomic.Value
	writes    atomic.Int32
}

func newStub(t *testing.T) *stub {
	t.Helper()
	s := &stub{ServeMux: http.NewServeMux()}
	s.clusterID.Store("first")
	s.HandleFunc("GET /api/v1/namespaces/kube-system", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"metadata": {"uid": %q}}`, s.clusterID.Load())
	})
	s.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"gitVersion": "v1"}`) })
	s.HandleFunc("POST /write", func(http.ResponseWriter, *http.Request) { s.writes.Add(1) })
	s.HandleFunc("GET /stream", func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	s.Server = httptest.NewUnstartedServer(s.ServeMux)
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.StartTLS()
	t.Cleanup(s.Close)
	return s
}

func (s *stub) config() *rest.Config {
	return &rest.Config{Host: s.URL, BearerToken: "root", TLSClientConfig: rest.TLSClientConfig{Insecure: true}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
