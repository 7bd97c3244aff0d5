package gateway

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// spokeHost stands in for an address in requests. The tunnel has done the encrypting.
const spokeHost = "spoke"

// OnChange registers a function to call, before Start, when a shoot's tunnel opens or ends.
func (g *Gateway) OnChange(wake func(shoot types.NamespacedName)) {
	g.tunnels.listeners = append(g.tunnels.listeners, wake)
}

// Endpoint returns the way through a shoot's tunnel, or says why there is none.
func (g *Gateway) Endpoint(_ context.Context, shoot *fleet.Shoot) (registry.Endpoint, reconciler.Outcome) {
	if shoot.AcceptedSpokeKey() == "" {
		return registry.Endpoint{}, g.notJoined(shoot)
	}
	key := client.ObjectKeyFromObject(shoot)
	a, patience := g.tunnels.find(key)
	switch {
	case a == nil && patience > 0 && reconciler.IsTrue(shoot, common.ConditionReady):
		return registry.Endpoint{}, reconciler.Silent().Within(patience)
	case a == nil:
		return registry.Endpoint{}, reconciler.Waiting(registry.ReasonUnreachable, "the spoke has no tunnel to %s; it keeps trying if it runs, and its log says what fails", g.URL)
	}
	return registry.Endpoint{
		Config:  &rest.Config{Host: "http://" + spokeHost, Dial: a.Dialer(tunnel.HubStream)},
		Version: a.id,
		Outside: func() *rest.Config {
			root := pki.EncodeCertificates(g.authority.current.Load().Root())
			return &rest.Config{Host: tunnel.RouteShoots.URL(g.URL, key), TLSClientConfig: rest.TLSClientConfig{CAData: root}}
		},
		Place:     "the API server behind the spoke",
		IfRefused: "give the spoke's ServiceAccount the rights that its chart has for it",
	}, reconciler.Proceed()
}

func (g *Gateway) notJoined(shoot *fleet.Shoot) reconciler.Outcome {
	expires := join.Expiry(shoot)
	switch {
	case shoot.Annotations[fleet.AnnotationJoinToken] == "" || !shoot.DeletionTimestamp.IsZero():
		return reconciler.Stalled("NotJoined", "no spoke has joined; run `trellis join-token %s -n %s`", shoot.Name, shoot.Namespace)
	case join.IsSpent(shoot):
		return reconciler.Stalled("JoinTokenSpent", "the Shoot's join token was used or replaced, and has been applied again; update the manifest that holds it with `trellis join-token %s -n %s --dry-run -o yaml`", shoot.Name, shoot.Namespace)
	case !g.Now().Before(expires):
		return reconciler.Stalled("JoinTokenExpired", "no spoke joined before %s; run `trellis join-token %s -n %s` again", expires.Format(time.RFC3339), shoot.Name, shoot.Namespace)
	}
	return reconciler.Waiting("AwaitingJoin", "run the helm command from `trellis join-token` in the cluster before %s", expires.Format(time.RFC3339)).Within(expires.Sub(g.Now()))
}
