package director

import (
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T) (*standin.Server, *Client) {
	t.Helper()
	server, err := standin.Start(standin.Options{})
	check(t, err)
	t.Cleanup(server.Close)
	endpoint, err := NewEndpoint(Config{URL: server.DirectorURL, UAAURL: server.UAAURL, CACert: server.CACert, Timeout: time.Minute}, nil)
	check(t, err)
	return server, endpoint.As(server.AdminClient, server.AdminSecret)
}

// count gives each request for a path a fault.
func count(server *standin.Server, path string, fault standin.Fault) *atomic.Int32 {
	var requests atomic.Int32
	server.Intercept(func(r *http.Request) standin.Fault {
		if r.URL.Path != path {
			return standin.Pass
		}
		requests.Add(1)
		return fault
	})
	return &requests
}

func TestATokenIsKeptAndRenewedEarlyOrWhenRefused(t *testing.T) {
	server, hub := start(t)
	server.SetTokenLifetime(time.Hour)
	logins, requests := count(server, "/oauth/token", standin.Pass), count(server, "/configs", standin.Pass)
	list := func(why string, wantLogins, wantRequests int32) {
		t.Helper()
		if _, err := hub.CloudConfigs(t.Context(), ""); err != nil || logins.Load() != wantLogins || requests.Load() != wantRequests {
			t.Fatalf("%s: after %d logins and %d requests, it gives %v", why, logins.Load(), requests.Load(), err)
		}
	}
	list("the first request", 1, 1)
	list("the second", 1, 2)
	held := hub.tokens[hub.ID]
	if left := time.Until(held.renewAt); left > 30*time.Minute {
		t.Errorf("a token for an hour is renewed in %s", left)
	}
	held.renewAt = time.Now()
	hub.tokens[hub.ID] = held
	list("when that is due, no request is refused", 2, 3)
	server.ExpireTokens()
	list("an expired token costs one request", 3, 5)
}

func TestAMissingScopeIsNoExpiredToken(t *testing.T) {
	server, hub := start(t)
	check(t, hub.KeepTeamClient(t.Context(), "a", "s:e+c%ret"))
	logins, requests := count(server, "/oauth/token", standin.Pass), count(server, "/releases", standin.Pass)
	_, err := hub.As("a", "s:e+c%ret").Upload(t.Context(), bosh.UploadRelease, "https://example.org/a.tgz", "")
	if !errors.Is(err, ErrScope) || errors.Is(err, ErrUncertain) || logins.Load() != 0 || requests.Load() != 1 {
		t.Errorf("after %d logins and %d requests, a team's upload gives %v", logins.Load(), requests.Load(), err)
	}
	if _, err := hub.As("a", "wrong").CloudConfigs(t.Context(), ""); !errors.Is(err, ErrCredentials) {
		t.Errorf("a wrong secret, beside a good token, gives %v", err)
	}
}

func TestATasksRequestIsSentOnce(t *testing.T) {
	for _, fault := range []standin.Fault{standin.LoseResponse, standin.BadGateway, standin.ServerError} {
		server, hub := start(t)
		// A connection that is used again is where net/http repeats requests.
		_, err := hub.CloudConfigs(t.Context(), "")
		check(t, err)
		posts, deletions := count(server, "/deployments", fault), count(server, "/stemcells/a/1", fault)
		if _, err := hub.Deploy(t.Context(), "name: a", "id"); !errors.Is(err, ErrUncertain) || posts.Load() != 1 {
			t.Errorf("with the fault %v, %d requests give %v", fault, posts.Load(), err)
		}
		_, err = hub.CloudConfigs(t.Context(), "")
		check(t, err)
		if _, err := hub.DeleteArchive(t.Context(), bosh.UploadStemcell, "a", "1"); !errors.Is(err, ErrUncertain) || deletions.Load() != 1 {
			t.Errorf("with the fault %v, %d deletions give %v", fault, deletions.Load(), err)
		}
	}
}

func TestARefusedConnectionHasMadeNoTask(t *testing.T) {
	server, hub := start(t)
	_, err := hub.LogIn(t.Context())
	check(t, err)
	server.Close()
	if _, err := hub.Deploy(t.Context(), "name: a", "id"); !errors.Is(err, ErrNoAnswer) || errors.Is(err, ErrUncertain) {
		t.Errorf("it gives %v", err)
	}
}

func TestAProxysNotFoundIsNotTheDirectors(t *testing.T) {
	if errors.Is(newRefusal("the Director", 404, []byte("<html>")), ErrNotFound) || !errors.Is(newRefusal("the Director", 404, []byte(`{"code": 70000}`)), ErrNotFound) {
		t.Error("the two are not told apart")
	}
}

func TestAFailedDownloadHasListedNoRelease(t *testing.T) {
	for stage, want := range map[string]bool{"": false, "Downloading remote release (1/1)": false, "Verifying manifest (1/1)": false, "Creating new packages (3/9)": true} {
		if have := (Progress{Stage: stage}).HasListedRelease(); have != want {
			t.Errorf("%q gives %t", stage, have)
		}
	}
}

func TestAStemcellOfTwoCPIsIsOne(t *testing.T) {
	idle, used, other := Archive{"jammy", "1", "a", false}, Archive{"jammy", "1", "b", true}, Archive{"jammy", "2", "c", false}
	for _, listed := range [][]Archive{{idle, other, used}, {used, idle, other}} {
		if have := mergeCopies(listed); !slices.Equal(have, []Archive{{"jammy", "1", "a", true}, other}) {
			t.Errorf("%v gives %v", listed, have)
		}
	}
}

func TestAFailureIsOneLine(t *testing.T) {
	if have := readEvents([]byte(`{"error":{"code":100,"message":"Errors are:\n  - no variable\n"}}`)).Failure.Message; have != "Errors are: - no variable" {
		t.Errorf("it reads %q", have)
	}
}

func TestEventsMayBeCutAtBothEnds(t *testing.T) {
	have := readEvents([]byte(`ge":"Cut"}
{"stage":"Updating instance","index":2,"total":3,"state":"failed"}
{"error":{"code":400007,"message":"not running"}}
{"stage":"Cu`))
	if want := (Progress{"Updating instance (2/3)", Failure{400007, "not running"}}); have != want {
		t.Errorf("it reads %+v", have)
	}
}
