package reconciler

import (
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/requeue"
)

type state int

const (
	done state = iota
	waiting
	failed
	stalled
	silent
)

// Outcome is how one pass over an object ended. The loop turns it into
// conditions, an event and the next requeue.
type Outcome struct {
	Reason, Message string

	state  state
	within time.Duration
	holds  bool
}

// Done means that the spec is what runs.
func Done(reason, format string, args ...any) Outcome {
	return Outcome{state: done, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Proceed ends a phase that leaves nothing to report. From Finalize, it lets the object go.
func Proceed() Outcome { return Outcome{state: done} }

// Waiting means that something else must happen first. It is not logged.
func Waiting(reason, format string, args ...any) Outcome {
	return Outcome{state: waiting, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Paused is Waiting for the paused annotation to go.
func Paused() Outcome {
	return Waiting("Paused", "work is stopped until the annotation %s is removed", common.AnnotationPaused)
}

// IsPaused reports whether an object has the paused annotation. That does not hold a deleted Shoot that is abandoned.
func IsPaused(object metav1.Object) bool {
	if shoot, isShoot := object.(*fleet.Shoot); isShoot && !shoot.DeletionTimestamp.IsZero() && common.HasFlag(shoot, fleet.AnnotationAbandon) {
		return false
	}
	return common.HasFlag(object, common.AnnotationPaused)
}

// Stalled means that somebody has to change something.
func Stalled(reason, format string, args ...any) Outcome {
	return Outcome{state: stalled, Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Failed is an error that may pass, retried with backoff. A write conflict is retried quietly.
func Failed(reason string, err error) Outcome {
	if apierrors.IsConflict(err) {
		return Silent().Within(staleCacheWait)
	}
	return Outcome{state: failed, Reason: reason, Message: err.Error()}
}

// Silent leaves status as it is, because nothing new is known yet.
func Silent() Outcome { return Outcome{state: silent} }

// Within returns the outcome with its next pass no later than wait from now.
func (o Outcome) Within(wait time.Duration) Outcome {
	wait = max(wait, time.Millisecond)
	if o.within == 0 || wait < o.within {
		o.within = wait
	}
	return o
}

// AndRetry returns the outcome with its next pass no later than another, unreported one would have it.
func (o Outcome) AndRetry(other Outcome) Outcome {
	if other.state == failed && o.state != failed {
		o = o.Within(requeue.Progressing.Longest)
	}
	if other.within > 0 {
		o = o.Within(other.within)
	}
	return o
}

// Holding returns a Done outcome that, from Finalize, reports Ready and still keeps the object.
func (o Outcome) Holding() Outcome {
	o.holds = true
	return o
}

// Pace says how soon the next pass comes.
func (o Outcome) Pace() requeue.Pace {
	switch o.state {
	case waiting, silent:
		return requeue.Progressing
	case failed:
		return requeue.Failing
	default:
		return requeue.Stable
	}
}

// IsDone reports whether the outcome is Done or Proceed.
func (o Outcome) IsDone() bool { return o.state == done }

// IsSilent reports whether the outcome leaves status as it is.
func (o Outcome) IsSilent() bool { return o.state == silent }

// IsStalled reports whether the outcome is Stalled.
func (o Outcome) IsStalled() bool { return o.state == stalled }
