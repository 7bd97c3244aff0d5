// Package bosh is a stateful stand-in for a BOSH Director and its UAA. It speaks their
// protocols over TLS, creates no VM, and never dials anything.
package bosh

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/trellis-hub/trellis/internal/pki"
)

const (
	adminClient = "admin"
	freePort    = "127.0.0.1:0"
)

// Options configure a Server.
type Options struct {
	// Dir, if set, keeps all state. A later Server resumes from it, on the same ports if they are free.
	Dir string
	// DirectorAddr and UAAAddr must be loopback addresses. The default is a free port of 127.0.0.1.
	DirectorAddr, UAAAddr string
	// Step is how long each stage of a task takes.
	Step time.Duration
}

// Server is a running Director and its UAA. Its methods are safe for concurrent use.
type Server struct {
	DirectorURL, UAAURL string
	// CACert is the CA of both, in PEM.
	CACert string
	// AdminClient has the authorities bosh.admin and clients.admin.
	AdminClient, AdminSecret string

	options Options
	servers []*http.Server
	workers sync.WaitGroup

	// mu guards all below. Handlers and tasks hold it except while they wait.
	mu sync.Mutex
	// changed wakes whoever waits for a task, a lock, or the end of a hold.
	changed  *sync.Cond
	closed   bool
	state    *state
	locks    map[string]*task
	faults   faults
	requests []Request
}

// Start returns a Server that is ready for requests.
func Start(options Options) (*Server, error) {
	state, err := loadState(options.Dir)
	if err != nil {
		return nil, fmt.Errorf("loading the Director's state: %w", err)
	}
	authority, err := pki.DecodeAuthority(state.Authority)
	if err != nil {
		return nil, fmt.Errorf("loading the Director's CA: %w", err)
	}
	director, err := listen(options.DirectorAddr, state.DirectorAddr, authority)
	if err != nil {
		return nil, fmt.Errorf("starting the Director: %w", err)
	}
	uaa, err := listen(options.UAAAddr, state.UAAAddr, authority)
	if err != nil {
		director.Close()
		return nil, fmt.Errorf("starting UAA: %w", err)
	}
	state.DirectorAddr, state.UAAAddr = director.Addr().String(), uaa.Addr().String()
	if err := state.write(options.Dir); err != nil {
		director.Close()
		uaa.Close()
		return nil, fmt.Errorf("saving the Director's state: %w", err)
	}

	s := &Server{
		DirectorURL: "https://" + state.DirectorAddr,
		UAAURL:      "https://" + state.UAAAddr,
		CACert:      string(pki.EncodeCertificates(authority.Root())),
		AdminClient: adminClient,
		AdminSecret: state.Clients[adminClient].Secret,
		options:     options,
		state:       state,
		locks:       map[string]*task{},
		faults:      faults{holds: map[hold]int{}},
	}
	s.changed = sync.NewCond(&s.mu)
	for range workerCount {
		s.workers.Go(s.work)
	}
	s.serve(director, s.directorRoutes())
	s.serve(uaa, s.uaaRoutes())
	return s, nil
}

// Close cuts all connections and stops the workers. After a resume, the tasks that they had started have timed out.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	s.changed.Broadcast()
	s.mu.Unlock()
	for _, server := range s.servers {
		server.Close()
	}
	s.workers.Wait()
}

func (s *Server) serve(listener net.Listener, routes http.Handler) {
	server := &http.Server{
		Handler:           s.intercepted(routes),
		ReadHeaderTimeout: time.Minute,
		// Clients that give up during a handshake are no news here.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	s.servers = append(s.servers, server)
	// Close waits for this too, since only then is the port free.
	s.workers.Go(func() { _ = server.Serve(listener) })
}

// listen uses the wanted address, or else the earlier one, or else any.
func listen(wanted, earlier string, authority *pki.Authority) (net.Listener, error) {
	address, err := netip.ParseAddrPort(cmp.Or(wanted, earlier, freePort))
	if err != nil {
		return nil, err
	}
	if !address.Addr().IsLoopback() {
		return nil, fmt.Errorf("%s is not a loopback address", address)
	}
	certificate, err := authority.Serving(address.Addr().String(), time.Now())
	if err != nil {
		return nil, err
	}
	config := &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS12}
	listener, err := tls.Listen("tcp", address.String(), config)
	if err != nil && wanted == "" && earlier != "" {
		return listen("", "", authority)
	}
	return listener, err
}

// change runs an edit under the lock, and commits it.
func (s *Server) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.commit()
}

// commit saves the state and wakes all who wait.
func (s *Server) commit() {
	s.changed.Broadcast()
	if s.closed {
		return // The folder may be a successor's by now.
	}
	if err := s.state.write(s.options.Dir); err != nil {
		slog.Error("The BOSH stand-in could not save its state", "error", err)
	}
}

// await gives up the lock until a condition holds or the Server is closed.
func (s *Server) await(condition func() bool) {
	for !s.closed && !condition() {
		s.changed.Wait()
	}
}

// awaitAtMost is await with a time limit.
func (s *Server) awaitAtMost(limit time.Duration, condition func() bool) {
	if limit <= 0 {
		return
	}
	expired := false
	timer := time.AfterFunc(limit, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		expired = true
		s.changed.Broadcast()
	})
	defer timer.Stop()
	s.await(func() bool { return expired || condition() })
}
