package bosh

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
)

// call is a request whose body has been read.
type call struct {
	*http.Request
	body []byte
	// token is set once the caller is authenticated.
	token claims
}

// reply is an answer, complete before any of it is sent.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func jsonReply[T any](status int, body T) reply {
	return reply{status: status, body: encode(body)}.with("Content-Type", "application/json")
}

// textReply has Sinatra's default content type.
func textReply(status int, body string) reply {
	return reply{status: status, body: []byte(body)}.with("Content-Type", "text/html;charset=utf-8")
}

// unlabelledJSON is how the Director sends errors and most lists.
func unlabelledJSON[T any](status int, body T) reply { return textReply(status, string(encode(body))) }

func (r reply) with(key, value string) reply {
	if r.header == nil {
		r.header = http.Header{}
	}
	r.header.Set(key, value)
	return r
}

func (r reply) send(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

// locked runs a handler under the lock, and answers without it.
func (s *Server) locked(handle func(*call) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // It is in memory by now.
		s.answer(handle, &call{Request: r, body: body}).send(w)
	}
}

func (s *Server) answer(handle func(*call) reply, c *call) reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		cutConnection()
	}
	answer := handle(c)
	if c.Method != http.MethodGet || answer.status == http.StatusFound {
		s.commit()
	}
	return answer
}

func cutConnection() { panic(http.ErrAbortHandler) }

// encode is for this package's own types, which cannot fail.
func encode[T any](value T) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// orNull makes a zero value JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// orEmpty makes a nil slice JSON's empty array.
func orEmpty[T any](values []T) []T { return append([]T{}, values...) }
