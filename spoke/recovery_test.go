package spoke

import (
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func TestASpokeOutlivesARestoreFromBeforeItsRenewal(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	backup := w.shoot("edge").AcceptedSpokeKey()
	check(t, w.agent("edge", nil).renew(t.Context()))

	restored := w.shoot("edge")
	restored.Annotations[fleet.AnnotationSpokeKey] = backup
	check(t, admin.Update(t.Context(), restored))
	// A hub that is restored starts anew.
	w.stopGateway()
	w.startGateway()
	w.run(w.config("edge", nil))
	if w.awaitTunnel("edge"); w.shoot("edge").AcceptedSpokeKey() == backup {
		t.Error("the key from the backup is still accepted")
	}
}

func TestANewTokenIsTriedAgainWhileTheOldTunnelIsOpen(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	token := w.invite("moved", false)
	config := w.config("edge", &token)
	var down atomic.Bool
	down.Store(true)
	config.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.Method == http.MethodPost && down.Load() {
			return nil, errors.New("the network is down")
		}
		return nil, nil
	}
	w.run(config)
	w.awaitTunnel("edge")
	down.Store(false)
	w.awaitTunnel("moved")
}
