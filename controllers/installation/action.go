package installation

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/requeue"
)

// uninstallGoal is the goal of an uninstall. That of a deploy is the digest of its content.
const uninstallGoal = "uninstall"

var (
	// A failure that wrote nothing is cheap to try again; the others cost a Helm revision, and run hooks.
	harmlessRetry = requeue.Pace{First: 2 * time.Second, Longest: time.Minute}
	costlyRetry   = requeue.Pace{First: 15 * time.Second, Longest: 15 * time.Minute}
)

// action is a Helm action. It runs outside the workers, because hooks can take minutes.
type action struct {
	goal    string
	secrets inputs.Secrets
	cancel  context.CancelFunc
	done    chan struct{}

	// These are set when done is closed.
	deployed *release.Deployed
	err      error
}

// failure is the latest of the failed attempts at a goal.
type failure struct {
	goal     string
	cause    release.Cause
	message  string
	attempts int
	retryAt  time.Time
}

func (a *action) isTest() bool { return strings.HasPrefix(a.goal, testPrefix) }

func (a *action) ended() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// count is called as the action ends, since no pass collects one whose shoot has been lost.
func (a *action) count(began time.Time) {
	operation, result := "deploy", "Succeeded"
	if a.goal == uninstallGoal {
		operation = uninstallGoal
	} else if a.isTest() {
		operation = "test"
	}
	if a.err != nil {
		result = string(release.CauseOf(a.err))
	}
	metrics.ReleaseOperations.WithLabelValues(operation, result).Inc()
	metrics.ReleaseDuration.WithLabelValues(operation).Observe(time.Since(began).Seconds())
}

func (s *slot) start(goal string, secrets inputs.Secrets, run func(context.Context) (*release.Deployed, error)) {
	ctx, cancel := context.WithCancel(s.lifetime)
	a := &action{goal: goal, secrets: secrets, cancel: cancel, done: make(chan struct{})}
	s.action = a
	go func() {
		defer s.wake()
		defer close(a.done)
		defer cancel()
		defer a.count(time.Now())
		defer func() {
			// One chart must not take the hub down.
			if cause := recover(); cause != nil {
				a.err = &release.Error{Cause: release.RenderFailed, Err: fmt.Errorf("the Helm action crashed: %v", cause)}
			}
		}()
		a.deployed, a.err = run(ctx)
	}()
}

// collect takes in the result of an action that has ended, and reports whether one is still running.
func (s *slot) collect() (stillRunning bool) {
	a := s.action
	if a == nil || !a.ended() {
		return a != nil
	}
	s.action, s.history = nil, nil
	if a.err != nil {
		s.noteFailure(a)
	} else {
		s.failure = nil
		if a.deployed != nil {
			s.deployedAt = time.Now()
			s.track(a.deployed.Running, a.deployed.Objects)
		}
	}
	return false
}

func (s *slot) noteFailure(a *action) {
	next := &failure{goal: a.goal, cause: release.CauseOf(a.err), message: a.secrets.Mask(a.err.Error())}
	if last := s.failureOf(a.goal); last != nil {
		next.attempts = last.attempts + 1
	}
	pace := harmlessRetry
	if release.Wrote(a.err) && next.cause != release.Interrupted {
		pace = costlyRetry
	}
	next.retryAt = time.Now().Add(pace.Wait(next.attempts))
	s.failure = next
}

func (s *slot) failureOf(goal string) *failure {
	if s.failure == nil || s.failure.goal != goal {
		return nil
	}
	return s.failure
}

// isRetrying reports whether an action is under way whose goal has failed before.
func (s *slot) isRetrying() bool { return s.action != nil && s.failureOf(s.action.goal) != nil }

// isDue reports whether a goal may be tried now.
func (s *slot) isDue(goal string) bool {
	last := s.failureOf(goal)
	return last == nil || !time.Now().Before(last.retryAt)
}

// progress reports on a goal that has not been reached. A failure stands until a retry succeeds, so that status does not flicker.
func (s *slot) progress(goal string, working reconciler.Outcome) reconciler.Outcome {
	last := s.failureOf(goal)
	if last == nil {
		return working
	}
	outcome := reconciler.Stalled(string(last.cause), "%s", last.message)
	if last.cause == release.Interrupted {
		outcome = reconciler.Waiting(string(last.cause), "%s; the hub tries again", last.message)
	}
	if s.action != nil {
		return outcome
	}
	return outcome.Within(time.Until(last.retryAt))
}
