package gateway

import (
	"context"
	"crypto/subtle"
	"crypto/x509"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/retry"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const rejoinHint = "make a new token with `trellis join-token --rejoin`"

// applicant is who asks that a Shoot accept a key.
type applicant struct {
	// key is the pin of the key to certify, which the applicant is known to hold.
	key string
	// holds is the pin of the connection's client key, and secret that of a join token. Either may be empty.
	holds, secret string
}

// judge decides on a join or a renewal. A Shoot that does not exist is an empty one.
func (a applicant) judge(key types.NamespacedName, shoot *fleet.Shoot, now time.Time) *tunnel.Refusal {
	accepted := shoot.AcceptedSpokeKey()
	switch {
	case accepted == a.key:
		// The answer to this very application was lost.
		return nil
	case a.secret == "" && accepted != "" && accepted == a.holds:
		// The key counts, not the certificate's dates: a site may have been offline for months.
		return nil
	case a.secret == "":
		return refuseKey(key)
	case shoot.Spec.Connection.Spoke == nil || !shoot.DeletionTimestamp.IsZero() ||
		subtle.ConstantTimeCompare([]byte(pki.Hash([]byte(a.secret))), []byte(shoot.Annotations[fleet.AnnotationJoinToken])) != 1:
		return tunnel.Refuse(http.StatusForbidden, "the join token is not that of a Shoot %s: a newer one has replaced it, or the Shoot was deleted", key)
	case accepted == "" && join.IsSpent(shoot):
		return tunnel.Refuse(http.StatusForbidden, "the join token of Shoot %s was already used or replaced; make a new one with `trellis join-token`", key)
	case accepted != "" && !join.IsRejoining(shoot, now):
		return tunnel.Refuse(http.StatusForbidden, "the join token of Shoot %s was already used by another spoke; to replace that one, %s", key, rejoinHint)
	case !now.Before(join.Expiry(shoot)):
		return tunnel.Refuse(http.StatusForbidden, "the join token of Shoot %s expired at %s; make a new one with `trellis join-token`", key, join.Expiry(shoot).Format(time.RFC3339))
	}
	return nil
}

func refuseKey(shoot types.NamespacedName) *tunnel.Refusal {
	return tunnel.Refuse(http.StatusForbidden, "no Shoot %s accepts this spoke's key: the Shoot was deleted or made again, or has another spoke; %s", shoot, rejoinHint)
}

// clientCertificate returns nil if there is none. TLS has proved that the client holds its key, and nothing else.
func clientCertificate(r *http.Request) *x509.Certificate {
	if len(r.TLS.PeerCertificates) == 0 {
		return nil
	}
	return r.TLS.PeerCertificates[0]
}

// certify answers an Application.
func (g *Gateway) certify(w http.ResponseWriter, r *http.Request, shoot types.NamespacedName) *tunnel.Refusal {
	ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
	defer cancel()
	var who applicant
	if certificate := clientCertificate(r); certificate != nil {
		who.holds = pki.Pin(certificate)
	}
	if refusal := g.pace(r, shoot, who.holds); refusal != nil {
		return refusal
	}

	var application tunnel.Application
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(requestTimeout)) // Both protocols have deadlines.
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, tunnel.MaxMessageBytes)).Decode(&application); err != nil {
		return tunnel.Refuse(http.StatusBadRequest, "want a JSON application of at most %d KiB: %v", tunnel.MaxMessageBytes>>10, err)
	}
	request, err := pki.ParseRequest(application.Request)
	if err != nil {
		return tunnel.Refuse(http.StatusBadRequest, "%v", err)
	}
	who.key, who.secret = request.Pin, application.Secret

	var certificate *x509.Certificate
	if err = g.accept(ctx, shoot, who); err == nil {
		certificate, err = g.authority.current.Load().Certify(request, shoot, g.Now())
	}
	if refusal, refused := errors.AsType[*tunnel.Refusal](err); refused {
		return refusal
	} else if err != nil {
		g.Logger.Error(err, "Could not certify a spoke", "shoot", shoot.String())
		return tunnel.Refuse(http.StatusServiceUnavailable, "the hub cannot record the spoke's key now; its log says why")
	}
	g.Logger.Info("Certified a spoke", "shoot", shoot.String(), "key", who.key, "joined", who.secret != "", "from", r.RemoteAddr)
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(tunnel.Grant{Certificate: certificate.Raw}) // The spoke asks again if this is lost.
	return nil
}

// pace counts a Shoot's own spoke apart, so that no flood of joins keeps it out.
func (g *Gateway) pace(r *http.Request, shoot types.NamespacedName, key string) *tunnel.Refusal {
	if g.accepts(r.Context(), shoot, key) {
		if !g.members.allows(shoot.String()) {
			return tunnel.Refuse(http.StatusTooManyRequests, "the spoke of Shoot %s connects too often; is a second one running with the same Secret?", shoot)
		}
	} else if !g.strangers.allows(source(r)) {
		return tunnel.Refuse(http.StatusTooManyRequests, "too many joins from this address: the gateway takes %d a second", joinsPerSecond)
	}
	return nil
}

// accept records the key. The write is conditional, so of two spokes with one token, one is judged again and refused.
func (g *Gateway) accept(ctx context.Context, key types.NamespacedName, who applicant) error {
	err := retry.OnConflict(func() error {
		shoot := &fleet.Shoot{}
		if err := g.Platform.GetAPIReader().Get(ctx, key, shoot); client.IgnoreNotFound(err) != nil {
			return err
		}
		if refusal := who.judge(key, shoot, g.Now()); refusal != nil {
			return refusal
		}
		record := map[string]string{fleet.AnnotationSpokeKey: who.key}
		if who.secret != "" && shoot.AcceptedSpokeKey() != who.key {
			record[join.AnnotationSpent] = join.Spend(shoot)
		}
		return reconciler.AnnotateAll(ctx, g.client, shoot, record)
	})
	if err != nil {
		return err
	}
	// The tunnel that follows is judged from the cache. If that stays behind, the spoke tries again.
	_ = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, 2*time.Second, true, func(ctx context.Context) (bool, error) {
		return g.accepts(ctx, key, who.key), nil
	})
	return nil
}

// cached returns an empty Shoot if there is none. It must not be changed.
func (g *Gateway) cached(ctx context.Context, key types.NamespacedName) *fleet.Shoot {
	shoot := &fleet.Shoot{}
	_ = g.client.Get(context.WithoutCancel(ctx), key, shoot, client.UnsafeDisableDeepCopy) // A synced cache fails only for a missing object.
	return shoot
}

func (g *Gateway) accepts(ctx context.Context, shoot types.NamespacedName, key string) bool {
	return key != "" && g.cached(ctx, shoot).AcceptedSpokeKey() == key
}
