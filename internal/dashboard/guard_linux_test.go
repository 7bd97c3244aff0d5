package dashboard

import (
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnyOtherAddressNeedsAToken(t *testing.T) {
	// The first dashboard makes every request to the platform that the second needs.
	start(t, Options{})
	// The socket lies in a network namespace without interfaces, which ends with this thread.
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Skipf("listening beyond loopback needs a network namespace: %v", err)
	}
	d, err := New(t.Context(), Options{Addr: "0.0.0.0:0", Platform: platform})
	check(t, err)
	defer func() { check(t, d.Close()) }()

	recorded := httptest.NewRecorder()
	d.guard(d.routes()).ServeHTTP(recorded, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://localhost/", http.NoBody))
	if recorded.Code != http.StatusUnauthorized {
		t.Errorf("a caller who claims to be local gets %d", recorded.Code)
	}
}
