package spoke

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"time"

	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

// minRenewalGap keeps a clock that is far ahead from causing one renewal after another.
const minRenewalGap = 12 * time.Hour

// enrol leaves the agent with a certificate, having joined if it has a new token.
func (a *agent) enrol(ctx context.Context) error {
	if !a.hasNewToken() {
		if a.state.certificate == nil {
			return fatal{fmt.Errorf("this spoke has not joined: give it a join token, which `trellis join-token` makes (Secret %s has no key)", a.store.key)}
		}
		return nil
	}
	switch err := a.join(ctx); {
	case err == nil:
		a.logger.Info("Joined", "shoot", a.state.shoot.String(), "gateway", a.state.gateway)
	case a.state.certificate != nil:
		// A wrong token must not cost a working spoke its place.
		a.logger.Error(err, "The new join token did not work; trying the stored key", "shoot", a.state.shoot.String())
		if isFinal(err) {
			a.token = nil
		}
	case isFinal(err):
		return fatal{fmt.Errorf("joining as Shoot %s: %w", a.token.Shoot(), err)}
	default:
		return fmt.Errorf("joining as Shoot %s: %w", a.token.Shoot(), err)
	}
	return nil
}

func (a *agent) hasNewToken() bool { return a.token != nil && a.token.Hash() != a.state.tokenHash }

func isFinal(err error) bool {
	refusal, refused := errors.AsType[*tunnel.Refusal](err)
	return refused && refusal.Final() || errors.Is(err, pki.ErrOtherAuthority)
}

// join trades the token for a certificate, with a key that was made for that token.
func (a *agent) join(ctx context.Context) (err error) {
	pending := a.state
	if pending.joining == nil || pending.joiningHash != a.token.Hash() {
		pending.joiningHash = a.token.Hash()
		if pending.joining, err = pki.NewKey(); err != nil {
			return err
		}
	}
	if err := a.remember(ctx, pending); err != nil {
		return err
	}
	invited := membership{gateway: a.token.Gateway, pin: a.token.CA, shoot: a.token.Shoot(), tokenHash: a.token.Hash()}
	joined, err := a.certify(ctx, invited, pending.joining, a.token.Secret)
	if err != nil {
		return err
	}
	return a.remember(ctx, state{membership: joined})
}

// renewalDue is also true while a renewal is unfinished: the gateway may accept only the new key by now.
func (a *agent) renewalDue() bool {
	aged := !a.now().Before(pki.HalfLife(a.state.certificate.Leaf))
	return a.state.renewing != nil || aged && time.Since(a.renewed) > minRenewalGap
}

// renew replaces the key and the certificate.
func (a *agent) renew(ctx context.Context) (err error) {
	pending := a.state
	if pending.renewing == nil {
		if pending.renewing, err = pki.NewKey(); err != nil {
			return err
		}
	}
	if err := a.remember(ctx, pending); err != nil {
		return err
	}
	if pending.membership, err = a.certify(ctx, pending.membership, pending.renewing, ""); err != nil {
		return fmt.Errorf("renewing the certificate: %w", err)
	}
	pending.renewing, pending.earlier, a.renewed = nil, a.state.certificate, time.Now()
	a.logger.Info("Renewed the key and certificate", "until", pending.certificate.Leaf.NotAfter)
	return a.remember(ctx, pending)
}

// reinstate has the earlier key vouch for the present one, and reports whether the gateway accepted that.
func (a *agent) reinstate(ctx context.Context) bool {
	key, ok := a.state.certificate.PrivateKey.(*ecdsa.PrivateKey)
	if !ok || a.state.earlier == nil {
		return false
	}
	before := a.state.membership
	before.certificate = a.state.earlier
	if _, err := a.certify(ctx, before, key, ""); err != nil {
		return false
	}
	a.logger.Info("The hub knew only the earlier key, as after a restore, and now accepts the present one")
	return true
}

// certify returns a membership with a certificate for a new key, and with the gateway's latest CA.
func (a *agent) certify(ctx context.Context, m membership, key *ecdsa.PrivateKey, secret string) (membership, error) {
	gateway, err := a.newCaller(m)
	if err != nil {
		return m, err
	}
	if m.certificate, err = gateway.apply(ctx, key, secret); err != nil {
		return m, err
	}
	m.pin = *gateway.signer.Load()
	return m, nil
}

// remember stores a state before the agent acts on it.
func (a *agent) remember(ctx context.Context, s state) error {
	if err := a.store.save(ctx, s); err != nil {
		return err
	}
	a.state = s
	return nil
}

// recall reads the Secret again, since another process may have written it. If it was deleted, the agent puts it back.
func (a *agent) recall(ctx context.Context) error {
	stored, err := a.store.load(ctx)
	if err != nil {
		return err
	}
	if stored.certificate == nil && a.state.certificate != nil {
		a.logger.Info("Storing the key again, since its Secret is gone", "secret", a.store.key.String())
		stored = a.state
	}
	return a.remember(ctx, stored)
}
