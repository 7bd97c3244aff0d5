// Package director is a client for a BOSH Director and its UAA. Unlike the official
// one, it takes a context, never waits for a task, and never sends a task's request twice.
package director

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

const (
	maxResponseBytes = 32 << 20
	uaaName          = "UAA"
)

// Config says where a Director and its UAA are.
type Config struct {
	URL, CACert, UAAURL, UAACACert string
	// Timeout bounds each request.
	Timeout time.Duration
}

// Endpoint holds the connections to one Director and its UAA, and the tokens of all who use them.
type Endpoint struct {
	director, uaa server

	mu     sync.Mutex
	tokens map[string]token
}

type server struct {
	name, url string
	client    *http.Client
	// onSilence hears of each request that gets no answer.
	onSilence func()
}

// NewEndpoint connects to nothing yet.
func NewEndpoint(config Config, onSilence func()) (*Endpoint, error) {
	director, err := newClient(config.CACert, config.Timeout)
	if err != nil {
		return nil, fmt.Errorf("caCert: %w", err)
	}
	uaa, err := newClient(cmp.Or(config.UAACACert, config.CACert), config.Timeout)
	if err != nil {
		return nil, fmt.Errorf("uaaCACert: %w", err)
	}
	return &Endpoint{
		director: server{"the Director", strings.TrimRight(config.URL, "/"), director, onSilence},
		uaa:      server{uaaName, strings.TrimRight(config.UAAURL, "/"), uaa, onSilence},
		tokens:   map[string]token{},
	}, nil
}

func newClient(caCert string, timeout time.Duration) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caCert != "" {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM([]byte(caCert)) {
			return nil, errors.New("it holds no certificate in PEM")
		}
	}
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, TLSHandshakeTimeout: timeout,
			DialContext: (&net.Dialer{Timeout: timeout}).DialContext, MaxIdleConnsPerHost: 8, IdleConnTimeout: 15 * time.Second,
		},
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}, nil
}

// Close drops idle connections.
func (e *Endpoint) Close() {
	e.director.client.CloseIdleConnections()
	e.uaa.client.CloseIdleConnections()
}

type request struct {
	method, path string
	header       http.Header
	body         []byte
}

func get(path string) request { return request{method: http.MethodGet, path: path} }

func withJSON[T any](method, path string, body T) request {
	encoded, _ := json.Marshal(body) // All bodies are plain structs.
	return request{method, path, http.Header{"Content-Type": {"application/json"}}, encoded}
}

type response struct {
	header http.Header
	body   []byte
}

func (s server) send(ctx context.Context, r request, authorization string) (response, error) {
	sent, err := http.NewRequestWithContext(ctx, r.method, s.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	if r.header != nil {
		sent.Header = r.header.Clone()
	}
	if authorization != "" {
		sent.Header.Set("Authorization", authorization)
	}
	answer, err := s.client.Do(sent)
	if err != nil {
		return response{}, s.silence(ctx, err)
	}
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(answer.Body, maxResponseBytes+1))
	switch {
	case err != nil:
		return response{}, s.silence(ctx, err)
	case len(body) > maxResponseBytes:
		return response{}, fmt.Errorf("%s's answer to %s %s has more than %d MiB", s.name, r.method, r.path, maxResponseBytes>>20)
	case answer.StatusCode >= http.StatusBadRequest:
		return response{}, newRefusal(s.name, answer.StatusCode, body)
	}
	return response{answer.Header, body}, nil
}

func (s server) silence(ctx context.Context, err error) error {
	if ctx.Err() == nil && s.onSilence != nil {
		s.onSilence()
	}
	return fmt.Errorf("%s %w: %w", s.name, ErrNoAnswer, err)
}

func decode[T any](r response, err error) (T, error) {
	var value T
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(r.body, &value); err != nil {
		return value, fmt.Errorf("the answer is not that of a BOSH Director or UAA: %w", err)
	}
	return value, nil
}

// Info is what a Director tells anybody.
type Info struct {
	Name           string `json:"name"`
	UUID           string `json:"uuid"`
	Version        string `json:"version"`
	Authentication struct {
		Type string `json:"type"`
	} `json:"user_authentication"`
}

// Info needs no token.
func (e *Endpoint) Info(ctx context.Context) (Info, error) {
	return decode[Info](e.director.send(ctx, get("/info"), ""))
}
