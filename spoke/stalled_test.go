package spoke

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime/pprof"
	"strings"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// openUnread makes a request over HTTP/2, and leaves the gateway no room to send the answer's body.
func (w *world) openUnread(config *rest.Config, path string) *http.Response {
	tlsConfig, err := rest.TLSConfigFor(config)
	check(w.T, err)
	transport := &http.Transport{TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 1}}
	response := w.open(&rest.Config{Host: config.Host, BearerToken: config.BearerToken, Transport: transport}, path, nil)
	w.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func TestARefusalThatIsNotReadFreesItsPlace(t *testing.T) {
	w := newWorld(t)
	w.join("edge")
	stranger := w.stranger("edge")
	stranger.BearerToken = "wrong"
	for range 128 {
		w.openUnread(stranger, "/version") //nolint:bodyclose // At cleanup.
	}
	sandboxtest.Eventually(t, func() error {
		if code, body := w.request(stranger, "/version", nil); code != http.StatusUnauthorized {
			return fmt.Errorf("%d %s", code, body)
		}
		return nil
	})
}

func TestTheTunnelsEndClosesAnUpgradedConnectionBothWays(t *testing.T) {
	w := newWorld(t)
	spoke := w.join("edge")
	person := w.person("edge", "ada")
	person.NextProtos = []string{"http/1.1"}
	response := w.open(person, watchPath, http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Origin": {"http://localhost"},
		"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {strings.Repeat("A", 22) + "=="},
	})
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusSwitchingProtocols {
		t.Fatal(response.Status)
	}
	spoke.stop()
	_, _ = io.Copy(io.Discard, response.Body)
	awaitNoVisits(t)
}

func TestACallerThatStopsReadingIsLetGoWithTheTunnel(t *testing.T) {
	w := newWorld(t)
	spoke := w.join("edge")
	w.openUnread(w.person("edge", "ada"), "/api/v1/namespaces") //nolint:bodyclose // At cleanup.
	spoke.stop()
	awaitNoVisits(t)
}

// awaitNoVisits looks at goroutines, since a caller that does not read cannot tell that it was let go.
func awaitNoVisits(t *testing.T) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		var stacks strings.Builder
		check(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		if strings.Contains(stacks.String(), "gateway.(*Gateway).forward") {
			return errors.New("the gateway still serves the request")
		}
		return nil
	})
}
