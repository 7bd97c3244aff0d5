package chartstest

import (
	"crypto/tls"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	certutil "k8s.io/client-go/util/cert"
)

// Options says how a server is guarded. The zero value is plain HTTP, open to all.
type Options struct {
	// TLS serves HTTPS under a CA of this server's own.
	TLS bool
	// Username and Password, if set, are required as basic authentication.
	Username, Password string
	// Bearer makes a registry require a token, which its token service gives
	// for Username and Password. A repository ignores it.
	Bearer bool
}

// server is what a Registry and a Repository have in common.
type server struct {
	options   Options
	http      *httptest.Server
	ca        []byte
	downloads atomic.Int64
	down      atomic.Bool
}

// start serves handler until the test ends.
func (s *server) start(t testing.TB, options Options, handler http.Handler) {
	t.Helper()
	s.options = options
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if s.down.Load() {
			panic(http.ErrAbortHandler)
		}
		handler.ServeHTTP(w, req)
	}))
	// Tests provoke failed handshakes on purpose.
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0)
	t.Cleanup(s.http.Close)
	if !options.TLS {
		s.http.Start()
		return
	}
	chain, key, err := certutil.GenerateSelfSignedCertKey("127.0.0.1", nil, []string{"localhost"})
	if err != nil {
		t.Fatalf("making a certificate: %v", err)
	}
	cert, err := tls.X509KeyPair(chain, key)
	if err != nil {
		t.Fatalf("reading the certificate: %v", err)
	}
	_, s.ca = pem.Decode(chain)
	s.http.TLS = &tls.Config{Certificates: []tls.Certificate{cert}, MinVersion: tls.VersionTLS12}
	s.http.StartTLS()
}

// Host returns the server's address and port.
func (s *server) Host() string { return s.http.Listener.Addr().String() }

// CA returns the PEM certificate of the server's CA, or nil without TLS.
func (s *server) CA() []byte { return s.ca }

// Downloads returns how many times a chart archive has been served.
func (s *server) Downloads() int { return int(s.downloads.Load()) }

// Close stops the server before the test ends, to play an outage.
func (s *server) Close() { s.http.Close() }

// SetDown begins or ends an outage in which every connection breaks.
func (s *server) SetDown(down bool) { s.down.Store(down) }

// admit checks basic authentication, and answers the request if it fails.
func (s *server) admit(w http.ResponseWriter, req *http.Request) bool {
	username, password, _ := req.BasicAuth()
	open := s.options.Username == "" && s.options.Password == ""
	if open || username == s.options.Username && password == s.options.Password {
		return true
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
	http.Error(w, "unauthorized", http.StatusUnauthorized)
	return false
}
