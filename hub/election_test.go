package hub

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"k8s.io/client-go/rest"
)

func TestADeposedLeaderOnlyReads(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	e := &election{}
	client, err := rest.HTTPClientFor(e.fenced(&rest.Config{Host: server.URL}))
	if err != nil {
		t.Fatal(err)
	}
	expect := func(when, method string, want error) {
		t.Helper()
		request, err := http.NewRequestWithContext(t.Context(), method, server.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err == nil {
			err = response.Body.Close()
		}
		if !errors.Is(err, want) {
			t.Errorf("%s %s: got %v, want %v", method, when, err, want)
		}
	}
	expect("before any term", http.MethodPatch, nil)
	e.term.Extend(time.Now(), time.Hour)
	expect("in the term", http.MethodPatch, nil)
	e.term.Extend(time.Now().Add(-2*leaderTerm), leaderTerm)
	expect("after the term", http.MethodGet, nil)
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		expect("after the term", method, errDeposed)
	}
}
