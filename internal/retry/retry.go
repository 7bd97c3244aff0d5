// Package retry repeats an attempt that lost a race. It stands in for client-go's package of
// that name, which reports success for an attempt that was cancelled or ran out of time.
package retry

import (
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
)

var backoff = wait.Backoff{Steps: 6, Duration: 10 * time.Millisecond, Factor: 2, Jitter: 0.1}

// OnError returns what the last attempt returned.
func OnError(retriable func(error) bool, attempt func() error) (err error) {
	_ = wait.ExponentialBackoff(backoff, func() (done bool, _ error) {
		err = attempt()
		return err == nil || !retriable(err), nil
	})
	return err
}

// OnConflict repeats an attempt that reads, changes and writes an object.
func OnConflict(attempt func() error) error { return OnError(apierrors.IsConflict, attempt) }
