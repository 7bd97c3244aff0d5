package spoke

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"

	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/requeue"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

var (
	reconnectPace = requeue.Pace{First: 250 * time.Millisecond, Longest: 30 * time.Second}
	upkeepPace    = requeue.Pace{First: time.Minute, Longest: time.Minute}
)

// A tunnel that ends sooner counts as a failure, so that two spokes with one key do not displace each other at full speed.
const steadyTunnel = 10 * time.Second

// handoverFailures keeps the wait at two seconds while the hub's replicas pass the shoot on.
const handoverFailures = 3

// fatal is an error that no further attempt can mend.
type fatal struct{ error }

func (f fatal) Unwrap() error { return f.error }

// agent is a running spoke. One goroutine changes it.
type agent struct {
	logger     logr.Logger
	now        func() time.Time
	proxy      func(*http.Request) (*url.URL, error)
	gatewayURL string
	store      *store
	forwarder  *forwarder

	// token is nil if there is none, or it was refused.
	token     *join.Token
	state     state
	renewed   time.Time
	connected atomic.Bool
}

func (a *agent) run(ctx context.Context) error {
	defer a.forwarder.close()
	for failures := 0; ; failures++ {
		lasted, err := a.attempt(ctx)
		if _, isFatal := errors.AsType[fatal](err); isFatal || ctx.Err() != nil {
			return err
		}
		failures = countedFailures(failures, lasted, err)
		wait := reconnectPace.Wait(failures)
		a.logger.Error(err, "Not connected", "retryIn", wait.Round(time.Millisecond).String())
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

// countedFailures returns how many of the earlier failures lengthen the wait after this one.
func countedFailures(earlier int, lasted time.Duration, err error) int {
	if lasted > steadyTunnel {
		return 0
	}
	if refusal, refused := errors.AsType[*tunnel.Refusal](err); refused && refusal.Reason == tunnel.ReasonHandover {
		return min(earlier, handoverFailures)
	}
	return earlier
}

// attempt returns when there is no tunnel, or no longer, with how long it was open and why it is not.
func (a *agent) attempt(ctx context.Context) (time.Duration, error) {
	if err := a.recall(ctx); err != nil {
		return 0, err
	}
	if err := a.enrol(ctx); err != nil {
		return 0, err
	}
	a.renewIfDue(ctx)
	exit, err := a.dial(ctx)
	if refusal, refused := errors.AsType[*tunnel.Refusal](err); refused && refusal.Code == http.StatusForbidden && a.reinstate(ctx) {
		exit, err = a.dial(ctx)
	}
	if refusal, refused := errors.AsType[*tunnel.Refusal](err); refused && refusal.Reason == tunnel.ReasonCertificateOutdated {
		if err = a.renew(ctx); err == nil {
			exit, err = a.dial(ctx)
		}
	}
	if err != nil {
		return 0, err
	}
	opened := time.Now()
	err = a.hold(ctx, exit)
	return time.Since(opened), fmt.Errorf("the tunnel has ended: %w", err)
}

// dial opens a tunnel, and moves the pin if the gateway has a newer CA.
func (a *agent) dial(ctx context.Context) (*tunnel.Exit, error) {
	gateway, err := a.newCaller(a.state.membership)
	if err != nil {
		return nil, err
	}
	exit, err := gateway.dial(ctx)
	if err != nil {
		return nil, err
	}
	moved := a.state
	moved.pin = *gateway.signer.Load()
	if err := a.remember(ctx, moved); err != nil {
		a.logger.Error(err, "Could not pin the gateway's new CA; the earlier one still vouches for it")
	}
	a.logger.Info("Connected", "shoot", a.state.shoot.String(), "gateway", gateway.gateway)
	return exit, nil
}

// hold serves a tunnel until it ends, as it does after a renewal, or until a new token has worked.
func (a *agent) hold(ctx context.Context, exit *tunnel.Exit) error {
	a.connected.Store(true)
	defer a.connected.Store(false)
	ctx, end := context.WithCancel(ctx)
	defer end()
	ended := make(chan error, 1)
	go func() { ended <- exit.Serve(ctx, a.forwarder.servers()) }()
	for round := 0; ; round++ {
		pace := upkeepPace
		if a.hasNewToken() {
			pace = reconnectPace
		}
		select {
		case err := <-ended:
			return err
		case <-time.After(pace.Wait(round)):
		}
		if err := a.recall(ctx); err != nil {
			a.logger.Error(err, "Could not check the spoke's Secret")
			continue
		}
		if before := a.state.tokenHash; a.enrol(ctx) == nil && a.state.tokenHash != before {
			end()
			<-ended
			return errors.New("the spoke has joined with its new token")
		}
		a.renewIfDue(ctx)
	}
}

func (a *agent) renewIfDue(ctx context.Context) {
	if !a.renewalDue() {
		return
	}
	if err := a.renew(ctx); err != nil && ctx.Err() == nil {
		a.logger.Error(err, "Going on with the present certificate")
	}
}
