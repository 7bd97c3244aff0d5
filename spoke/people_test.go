package spoke

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const watchPath = "/api/v1/namespaces/default/configmaps?watch=true&resourceVersion=0"

// The spoke here has an administrator's client certificate, which is the easiest identity to lend by mistake.
func TestPeopleAreOnlyEverThemselves(t *testing.T) {
	w := newWorld(t)
	w.join("edge")
	person := w.person("edge", "ada")
	if user, err := whoAmI(t.Context(), person); err != nil || user != "system:serviceaccount:default:"+w.key("ada").Name {
		t.Errorf("the shoot sees %q, error %v", user, err)
	}

	stranger := w.stranger("edge")
	stranger.NextProtos = []string{"http/1.1"}
	for why, header := range map[string]http.Header{
		"no header":                        {},
		"an empty token":                   {"Authorization": {"Bearer "}},
		"a wrong token":                    {"Authorization": {"Bearer wrong"}},
		"a space that hides a wrong token": {"Authorization": {"Bearer  wrong"}},
		"a password":                       {"Authorization": {"Basic YTpi"}},
		"a token that is dropped in a hop": {"Authorization": {"Bearer wrong"}, "Connection": {"Authorization"}},
		"impersonation alone":              {"Impersonate-User": {clusters.AdminUser}},
		"a front proxy's word":             {"Authorization": {"Bearer wrong"}, "X-Remote-User": {clusters.AdminUser}},
	} {
		// Even anonymous callers may read this from the API server itself.
		if code, body := w.request(stranger, "/version", header); code != http.StatusUnauthorized {
			t.Errorf("%s: %d %s", why, code, body)
		}
	}
	stranger.BearerToken = "wrong"
	_, err := whoAmI(t.Context(), stranger)
	wantError(t, err, "the shoot does not accept this token")

	// The spoke does not rely on the gateway for this.
	recorder := httptest.NewRecorder()
	w.agent("edge", nil).forwarder.servePerson(recorder, httptest.NewRequest(http.MethodGet, "/version", http.NoBody))
	if recorder.Code != http.StatusUnauthorized {
		t.Errorf("the spoke answers %d without a token", recorder.Code)
	}
}

func TestTheSpokeForwardsNowhereElse(t *testing.T) {
	w := newWorld(t)
	w.join("edge")
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request went elsewhere") }))
	defer elsewhere.Close()
	host, person := elsewhere.Listener.Addr().String(), w.person("edge", "ada")
	for _, path := range []string{"//" + host + "/", "/@" + host, "/" + elsewhere.URL} {
		if code, body := w.request(person, path, nil); code != http.StatusNotFound {
			t.Errorf("%s: %d %s", path, code, body)
		}
	}
	endpoint := w.awaitTunnel("edge")
	endpoint.Config.Host = elsewhere.URL
	if user, err := w.asHub(endpoint); err != nil || user != clusters.AdminUser {
		t.Errorf("a request of the hub for another host: %q, %v", user, err)
	}
}

func TestWatchesStreamAlsoOverWebSocket(t *testing.T) {
	w := newWorld(t)
	w.join("edge")
	person, object := w.person("edge", "ada"), named(&corev1.ConfigMap{}, w.key("watched"))
	path := watchPath + "&fieldSelector=metadata.name%3D" + object.Name
	plain := w.open(person, path, nil)
	defer func() { _ = plain.Body.Close() }()
	person.NextProtos = []string{"http/1.1"}
	c, err := rest.HTTPClientFor(person)
	check(t, err)
	socket, _, err := websocket.Dial(t.Context(), person.Host+path, &websocket.DialOptions{HTTPClient: c, HTTPHeader: http.Header{"Origin": {"http://localhost"}}}) //nolint:bodyclose // The library closes it.
	check(t, err)
	defer func() { _ = socket.CloseNow() }()

	check(t, admin.Create(t.Context(), object))
	line, err := bufio.NewReader(plain.Body).ReadString('\n')
	check(t, err)
	_, message, err := socket.Read(t.Context())
	check(t, err)
	if !strings.Contains(line, object.Name) || !strings.Contains(string(message), object.Name) {
		t.Errorf("the watches gave %q and %q", line, message)
	}

	w.invite("edge", true)
	if _, _, err := socket.Read(t.Context()); err == nil {
		t.Error("the upgraded connection outlives its tunnel")
	}
}

func TestLimitsAreExplained(t *testing.T) {
	w := newWorld(t)
	w.join("edge")
	first, second, third := w.person("edge", "first"), w.person("edge", "second"), w.person("edge", "third")
	refused := func(config *rest.Config, header http.Header, wantCode int, text string) {
		t.Helper()
		if code, body := w.request(config, "/version", header); code != wantCode || !strings.Contains(body, text) {
			t.Errorf("%d %s, want %d with %q", code, body, wantCode, text)
		}
	}
	refused(first, http.Header{"X-Large": {strings.Repeat("x", 33<<10)}}, http.StatusRequestHeaderFieldsTooLarge, "limit of 32 KiB")

	var last *http.Response
	fill := func(config *rest.Config) {
		for range 128 {
			// The slot of an earlier request is freed a moment after its answer.
			sandboxtest.Eventually(t, func() error {
				watch := w.open(config, watchPath, nil)
				t.Cleanup(func() { _ = watch.Body.Close() })
				if last = watch; watch.StatusCode != http.StatusOK {
					return fmt.Errorf("a watch got %s", watch.Status)
				}
				return nil
			})
		}
	}
	fill(first)
	refused(first, nil, http.StatusTooManyRequests, "this token has 128 requests open")
	fill(second)
	refused(third, nil, http.StatusTooManyRequests, "this shoot has 256 requests open")
	w.awaitTunnel("edge")

	check(t, last.Body.Close())
	sandboxtest.Eventually(t, func() error {
		if code, body := w.request(third, "/version", nil); code != http.StatusOK {
			return fmt.Errorf("%d %s", code, body)
		}
		return nil
	})
}
