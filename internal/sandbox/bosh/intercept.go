package bosh

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
)

const (
	maxBody     = 16 << 20
	maxRequests = 10000
)

// Fault is what becomes of an intercepted request.
type Fault int

const (
	// Pass serves the request.
	Pass Fault = iota
	// ServerError answers with an empty 500, and does nothing.
	ServerError
	// BadGateway answers with 502, and does nothing.
	BadGateway
	// LoseResponse lets the request take effect, and then cuts the connection.
	LoseResponse
	// Hang does nothing, and cuts the connection once the client gives up or the interception stops.
	Hang
)

// Request is an entry in the log of requests to the Director and UAA.
type Request struct {
	Method, Path, Query string
	// Client is who the request claims to be from.
	Client string
	// Status is 0 for a request that hangs. For a lost response, it is the one that was lost.
	Status int
	Fault  Fault
}

type interceptor struct {
	decide  func(*http.Request) Fault
	stopped chan struct{}
}

// Intercept asks decide about each request to the Director and UAA. It may read the body. It may
// block, and the delayed request still takes effect if its client has gone.
// Of several interceptors, the oldest that does not pass decides.
func (s *Server) Intercept(decide func(*http.Request) Fault) (stop func()) {
	added := &interceptor{decide: decide, stopped: make(chan struct{})}
	s.change(func() { s.faults.interceptors = append(s.faults.interceptors, added) })
	return sync.OnceFunc(func() {
		s.change(func() {
			s.faults.interceptors = slices.DeleteFunc(s.faults.interceptors, func(i *interceptor) bool { return i == added })
		})
		close(added.stopped)
	})
}

func (s *Server) intercepted(routes http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
		if err != nil {
			cutConnection()
		}
		fault, stopped := s.faultFor(r, body)
		var answer buffer
		switch fault {
		case Pass, LoseResponse:
			routes.ServeHTTP(&answer, withBody(r, body))
		case ServerError:
			answer.status = http.StatusInternalServerError
		case BadGateway:
			answer.reply = textReply(http.StatusBadGateway, "<html><head><title>502 Bad Gateway</title></head></html>\n")
		}
		s.record(Request{Method: r.Method, Path: r.URL.Path, Query: r.URL.RawQuery, Client: claimedClient(r), Status: answer.status, Fault: fault})
		if fault == Hang {
			select {
			case <-r.Context().Done():
			case <-stopped:
			}
		}
		if fault == Hang || fault == LoseResponse {
			cutConnection()
		}
		answer.send(w)
	}
}

func (s *Server) faultFor(r *http.Request, body []byte) (Fault, <-chan struct{}) {
	s.mu.Lock()
	interceptors := slices.Clone(s.faults.interceptors)
	s.mu.Unlock()
	for _, i := range interceptors {
		if fault := i.decide(withBody(r, body)); fault != Pass {
			return fault, i.stopped
		}
	}
	return Pass, nil
}

func (s *Server) record(request Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests[max(0, len(s.requests)+1-maxRequests):], request)
}

func withBody(r *http.Request, body []byte) *http.Request {
	clone := r.Clone(r.Context())
	clone.Body = io.NopCloser(bytes.NewReader(body))
	return clone
}

func claimedClient(r *http.Request) string {
	if user, _, ok := r.BasicAuth(); ok {
		id, _ := url.QueryUnescape(user)
		return id
	}
	return unverifiedClaims(bearer(r)).ClientID
}

// buffer keeps an answer back, so that it is logged before the client sees it, or is lost.
type buffer struct{ reply }

func (b *buffer) Header() http.Header {
	if b.header == nil {
		b.header = http.Header{}
	}
	return b.header
}

func (b *buffer) WriteHeader(status int) { b.status = status }

func (b *buffer) Write(data []byte) (int, error) {
	b.body = append(b.body, data...)
	return len(data), nil
}
