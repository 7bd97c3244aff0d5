package peers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var fleet *clusters.Set

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &fleet))
}

func TestReplicasReachOnlyEachOther(t *testing.T) {
	platform, err := client.New(fleet.Platform.Config(), client.Options{})
	must(t, err)
	must(t, platform.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}))
	owner, err := New(t.Context(), "127.0.0.1:0", platform, nil)
	must(t, err)
	owner.Serve("echo", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
	var moved atomic.Bool
	owner.Serve("frozen", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { moved.Store(true); <-r.Context().Done() }))
	var serving sync.WaitGroup
	serving.Go(func() { _ = owner.Start(t.Context()) })
	t.Cleanup(serving.Wait)
	caller, err := New(t.Context(), "", platform, func(shoot types.NamespacedName) string {
		if shoot.Name == "owned" || shoot.Name == "moving" && !moved.Load() {
			return owner.Address()
		}
		return ""
	})
	must(t, err)
	call := func(through http.RoundTripper) (string, error) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+owner.Address()+"/path", http.NoBody)
		must(t, err)
		request.Header.Set(headerService, "echo")
		response, err := through.RoundTrip(request)
		if err != nil {
			return "", err
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		return string(body), err
	}

	if got, err := call(caller.To("echo", types.NamespacedName{Name: "owned"})); got != "/path" {
		t.Errorf("the owner answered %q, %v", got, err)
	}
	if got, _ := call(caller.To("other", types.NamespacedName{Name: "owned"})); !strings.Contains(got, "other flags") {
		t.Errorf("an unknown service answered %q", got)
	}
	if _, err := call(caller.To("echo", types.NamespacedName{Name: "between"})); !errors.Is(err, ErrNoOwner) {
		t.Errorf("a shoot without an owner gave %v", err)
	}
	if _, err := call(caller.To("frozen", types.NamespacedName{Name: "moving"})); !errors.Is(err, context.Canceled) {
		t.Errorf("a request to a replica that has lost the shoot gave %v", err)
	}
	otherKey, err := mutualTLS([32]byte{1})
	must(t, err)
	if _, err := call(&http.Transport{TLSClientConfig: otherKey}); !errors.Is(err, errStranger) {
		t.Errorf("a caller accepted another key: %v", err)
	}
	otherKey.VerifyConnection = nil
	if got, err := call(&http.Transport{TLSClientConfig: otherKey}); err == nil {
		t.Errorf("a caller with another key got %q", got)
	}
}

func TestAnAddressMustBeDialable(t *testing.T) {
	for _, address := range []string{":8444", "0.0.0.0:8444", "[::]:8444"} {
		if _, err := New(t.Context(), address, nil, nil); err == nil || !strings.Contains(err.Error(), "own IP address") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
