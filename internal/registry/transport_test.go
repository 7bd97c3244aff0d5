package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
)

func connect(lifetime context.Context, t *testing.T, s *stub) *transport {
	t.Helper()
	tr, err := newTransport(lifetime, s.config())
	must(t, err)
	tr.pin("first")
	return tr
}

// send has a context that never ends, as Helm's requests do.
func send(t *testing.T, tr *transport, method, path string) (io.Reader, error) {
	t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, tr.server.String()+path, http.NoBody)
	must(t, err)
	response, err := (&http.Client{Transport: tr}).Do(request)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response.Body, nil
}

func TestFenceEndsOpenAndLaterRequests(t *testing.T) {
	s := newStub(t)
	lifetime, end := context.WithCancel(t.Context())
	defer end()
	tr := connect(lifetime, t, s)
	stream, err := send(t, tr, http.MethodGet, "/stream?watch=true")
	must(t, err)
	end()
	if _, err := send(t, tr, http.MethodPost, "/write"); !errors.Is(err, ErrNotConnected) || s.writes.Load() != 0 {
		t.Errorf("a write after the end gave %v, and %d arrived", err, s.writes.Load())
	}
	if _, err := io.ReadAll(stream); err == nil {
		t.Error("the open request ended as if it were complete")
	}
}

func TestAReadOnlyTransportSendsNoWrite(t *testing.T) {
	s := newStub(t)
	tr := connect(t.Context(), t, s)
	tr.readOnly = true
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, err := send(t, tr, method, "/write"); !errors.Is(err, ErrReadOnly) || s.writes.Load() != 0 {
			t.Errorf("%s gave %v, and %d arrived", method, err, s.writes.Load())
		}
	}
	_, err := tr.probe(t.Context())
	must(t, err)
}

func TestResponsesAreCapped(t *testing.T) {
	s := newStub(t)
	s.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 1<<20); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	body, err := send(t, connect(t.Context(), t, s), http.MethodGet, "/endless")
	must(t, err)
	if n, err := io.Copy(io.Discard, body); !errors.Is(err, errResponseTooLarge) || n > maxResponseBytes {
		t.Errorf("read %d bytes, then %v", n, err)
	}
}

func TestNoNewConnectionLeadsToAnotherCluster(t *testing.T) {
	for why, otherOpen := range map[string]bool{"after an outage": false, "while a watch still reaches the first": true} {
		t.Run(why, func(t *testing.T) {
			s := newStub(t)
			tr := connect(t.Context(), t, s)
			if otherOpen {
				_, err := send(t, tr, http.MethodGet, "/stream?watch=true")
				must(t, err)
			}
			s.clusterID.Store("second")
			if _, err := send(t, tr, http.MethodPost, "/write"); !errors.Is(err, errStartOver) || s.writes.Load() != 0 {
				t.Errorf("a write gave %v, and %d arrived", err, s.writes.Load())
			}
			if len(tr.doubt) == 0 {
				t.Error("no probe was asked for")
			}
		})
	}
}

func TestNoRedirectLeadsToAnotherServer(t *testing.T) {
	s, other := newStub(t), newStub(t)
	s.Handle("/moved", http.RedirectHandler(other.URL+"/write", http.StatusTemporaryRedirect))
	if _, err := send(t, connect(t.Context(), t, s), http.MethodPost, "/moved"); !errors.Is(err, errElsewhere) || other.writes.Load() != 0 {
		t.Errorf("the request gave %v, and %d arrived", err, other.writes.Load())
	}
}

// blocked ignores its request's context, as client-go does while a plugin runs.
type blocked chan struct{}

func (b blocked) RoundTrip(*http.Request) (*http.Response, error) {
	<-b
	return nil, io.EOF
}

func TestAPluginThatHangsHoldsNoRequest(t *testing.T) {
	plugin := make(blocked)
	defer close(plugin)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := connect(t.Context(), t, newStub(t)).identify(ctx, abandoning{plugin}); !errors.Is(err, context.Canceled) {
		t.Errorf("the probe gave %v", err)
	}
}

// listError cannot be compared with ==.
type listError []string

func (e listError) Error() string { return fmt.Sprint([]string(e)) }

func TestObservationsDifferOnlyByNews(t *testing.T) {
	for _, row := range []struct {
		why  string
		a, b error
		same bool
	}{
		{"each attempt has another local port", errors.New("read tcp :4001->:443: reset"), errors.New("read tcp :40002->:443: reset"), true},
		{"some errors panic under ==", listError{"a"}, listError{"a"}, true},
		{"another cause is news", errors.New("refused"), errors.New("timeout"), false},
		{"so is the end of a failure", errors.New("refused"), nil, false},
	} {
		if have := (Observation{Err: row.a}).equal(Observation{Err: row.b}); have != row.same {
			t.Errorf("%s: equal is %t", row.why, have)
		}
	}
}
