package spoke

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/gateway"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const day = 24 * time.Hour

func TestOfManySpokesWithOneTokenOneJoins(t *testing.T) {
	w := newWorld(t)
	token := w.invite("edge", false)
	const spokes = 6
	results := make(chan error, spokes)
	for i := range spokes {
		a := w.agent(fmt.Sprint("spoke", i), &token)
		go func() { results <- a.enrol(t.Context()) }()
	}
	joined := 0
	for range spokes {
		if err := <-results; err == nil {
			joined++
		} else {
			wantError(t, err, "already used by another spoke")
		}
	}
	if stored, _ := yaml.Marshal(w.shoot("edge")); joined != 1 || strings.Contains(string(stored), token.Secret) {
		t.Errorf("%d joined, and the Shoot is:\n%s", joined, stored)
	}
}

func TestBadTokensEndTheSpoke(t *testing.T) {
	w := newWorld(t)
	replaced := w.invite("edge", false)
	token, other := w.invite("edge", false), w.invite("other", false)
	borrowed, foreign := token, token
	borrowed.Secret, foreign.CA = other.Secret, pki.Hash([]byte("another hub"))

	wantError(t, <-w.run(w.config("a", &replaced)).ended, "a newer one has replaced it")
	wantError(t, <-w.run(w.config("b", &borrowed)).ended, "not that of a Shoot")
	wantError(t, <-w.run(w.config("c", &foreign)).ended, "not the gateway that the join token was made for")
	wantError(t, <-w.run(w.config("d", nil)).ended, "has not joined")
	w.ahead.Add(int64(time.Hour))
	wantError(t, <-w.run(w.config("e", &token)).ended, "expired at")
	if _, outcome := w.gateway.Endpoint(t.Context(), w.shoot("edge")); outcome.Reason != "JoinTokenExpired" {
		t.Errorf("the Shoot's reason is %s", outcome.Reason)
	}
}

// loseAnswer takes a step, and leaves the Secret as it is when the spoke dies before the gateway's answer.
func loseAnswer(w *world, a *agent, step func() error, pending func(before, after state) state) {
	before := a.state
	check(w.T, step())
	check(w.T, a.store.save(w.Context(), pending(before, a.state)))
}

func TestAnInterruptedJoinOrRenewalIsRepeated(t *testing.T) {
	w := newWorld(t)
	token := w.invite("edge", false)
	a := w.agent("edge", &token)
	loseAnswer(w, a, func() error { return a.join(t.Context()) }, func(_, after state) state {
		return state{joining: keyOf(after), joiningHash: token.Hash()}
	})
	accepted := w.shoot("edge").AcceptedSpokeKey()
	w.ahead.Add(int64(2 * time.Hour))
	r := w.run(w.config("edge", &token))
	if user, err := w.asHub(w.awaitTunnel("edge")); err != nil || user != clusters.AdminUser || w.shoot("edge").AcceptedSpokeKey() != accepted {
		t.Fatalf("the hub is %q, error %v, key %s", user, err, w.shoot("edge").AcceptedSpokeKey())
	}
	r.stop()

	a = w.agent("edge", nil)
	loseAnswer(w, a, func() error { return a.renew(t.Context()) }, func(before, after state) state {
		before.renewing = keyOf(after)
		return before
	})
	w.run(w.config("edge", &token))
	w.awaitTunnel("edge")
	if stored := w.agent("edge", nil).state; stored.renewing != nil || pki.Pin(stored.certificate.Leaf) == accepted {
		t.Error("the spoke has not moved to its new key")
	}
}

func TestASiteComesBackAfter90DaysAndTwoRotations(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	before := w.agent("edge", nil).state

	// One rotation is asked for, and one comes with age.
	first, secret := w.notice().CA, named(&corev1.Secret{}, gateway.AuthorityKey)
	check(t, admin.Get(t.Context(), gateway.AuthorityKey, secret))
	metav1.SetMetaDataAnnotation(&secret.ObjectMeta, gateway.AnnotationRotate, "true")
	check(t, admin.Update(t.Context(), secret))
	sandboxtest.Eventually(t, func() error {
		if w.notice().CA == first {
			return errors.New("the CA has not rotated")
		}
		return nil
	})
	for _, away := range []time.Duration{90 * day, pki.RotationAge} {
		w.stopGateway()
		w.ahead.Add(int64(away))
		w.startGateway()
		r := w.run(w.config("edge", nil))
		w.awaitTunnel("edge")
		r.stop()

		after := w.agent("edge", nil).state
		latest, err := w.notice().Token(w.key("edge"), "")
		check(t, err)
		if after.pin == before.pin || after.pin != latest.CA || keyOf(after).Equal(keyOf(before)) || !after.certificate.Leaf.NotAfter.After(w.now()) {
			t.Errorf("after %s: pin %s, want %s, with a new key in date", away, after.pin, latest.CA)
		}
		before = after
	}
}

func TestCertificatesOpenOnlyTheirOwnTunnel(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	w.join("other").stop()
	a := w.agent("edge", nil)
	dial := func(m membership) error {
		c, err := a.newCaller(m)
		check(t, err)
		_, err = c.dial(t.Context())
		return err
	}
	posing, anonymous := a.state.membership, a.state.membership
	posing.shoot, anonymous.certificate = w.key("other"), nil
	wantError(t, dial(posing), "the certificate is not for Shoot")
	wantError(t, dial(anonymous), "takes a spoke's client certificate")
	key, err := pki.NewKey()
	check(t, err)
	_, err = a.certify(t.Context(), posing, key, "")
	wantError(t, err, "accepts this spoke's key")

	superseded := a.state.membership
	check(t, a.renew(t.Context()))
	wantError(t, dial(superseded), "accepts this spoke's key")

	w.ahead.Add(int64(31 * day))
	if refusal, _ := errors.AsType[*tunnel.Refusal](dial(a.state.membership)); refusal == nil || refusal.Reason != tunnel.ReasonCertificateOutdated {
		t.Errorf("an expired certificate: %v", refusal)
	}
}

func TestDeletionAndRejoinEndTheTunnel(t *testing.T) {
	w := newWorld(t)
	old := w.join("edge")
	check(t, admin.Delete(t.Context(), w.shoot("edge")))
	w.awaitLog(old, "the tunnel has ended")
	w.awaitLog(old, "accepts this spoke's key")
	old.stop()

	token := w.invite("edge", false)
	_, err := w.agent("edge", nil).dial(t.Context())
	wantError(t, err, "accepts this spoke's key")
	second := w.run(w.config("edge", &token))
	w.awaitTunnel("edge")

	_, _, err = join.Issue(t.Context(), admin, w.notice(), join.Request{Shoot: w.key("edge")})
	wantError(t, err, "add --rejoin")
	w.invite("edge", true)
	w.awaitLog(second, "accepts this spoke's key")
}

func TestAWrongNewTokenLeavesASpokeItsPlace(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	wrong := w.invite("other", false)
	wrong.Secret = "mistaken"
	r := w.run(w.config("edge", &wrong))
	w.awaitTunnel("edge")
	w.awaitLog(r, "The new join token did not work")
}

func TestDeletedSecretsArePutBack(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	a, authority := w.agent("edge", nil), w.notice().CA
	check(t, admin.Delete(t.Context(), named(&corev1.Secret{}, w.key("edge"))))
	check(t, a.recall(t.Context()))

	check(t, admin.Delete(t.Context(), named(&corev1.Secret{}, gateway.AuthorityKey)))
	sandboxtest.Eventually(t, func() error { return admin.Get(t.Context(), gateway.AuthorityKey, &corev1.Secret{}) })
	w.stopGateway()
	w.startGateway()
	w.run(w.config("edge", nil))
	if w.awaitTunnel("edge"); w.notice().CA != authority {
		t.Error("the gateway has another CA")
	}
}

func TestASecretOfSomethingElseIsLeftAlone(t *testing.T) {
	w := newWorld(t)
	token := w.invite("edge", false)
	check(t, admin.Create(t.Context(), named(&corev1.Secret{StringData: map[string]string{"password": "x"}}, w.key("edge"))))
	wantError(t, <-w.run(w.config("edge", &token)).ended, "belongs to something else")
	if key := w.shoot("edge").Annotations[fleet.AnnotationSpokeKey]; key != "" {
		t.Error("the token was used up")
	}
}

func TestAFloodOfJoinsKeepsNoMemberOut(t *testing.T) {
	w := newWorld(t)
	w.join("edge").stop()
	a := w.agent("edge", nil)
	guessing := a.state.membership
	guessing.certificate = nil
	sandboxtest.Eventually(t, func() error {
		for range 20 {
			_, err := a.certify(t.Context(), guessing, keyOf(a.state), "guess")
			if refusal, _ := errors.AsType[*tunnel.Refusal](err); refusal != nil && refusal.Code == http.StatusTooManyRequests {
				wantError(t, err, "too many joins")
				return nil
			}
		}
		return errors.New("no join was refused for its rate")
	})
	check(t, a.renew(t.Context()))
}
