package release

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"helm.sh/helm/v4/pkg/action"
)

// Test runs the deployed chart's tests, as `helm test` does, and notes in the record that they have passed.
func (s *Shoot) Test(ctx context.Context, slot Slot, history History) error {
	o, err := s.begin(ctx, slot, history)
	if err != nil {
		return err
	}
	defer o.leave()
	// A Pod from an earlier test would never run again.
	o.writing, o.retrying = true, true
	test := action.NewReleaseTesting(o.configuration())
	test.Namespace, test.Timeout = o.release.Namespace, o.hookTimeout()
	_, cleanUp, err := test.Run(o.release.Name)
	// The clean-up repeats a test's error.
	if err = cmp.Or(err, cleanUp()); err != nil {
		if explained := o.explain(err, TestFailed); CauseOf(explained) == Interrupted {
			return explained
		}
		return &Error{Cause: TestFailed, Err: fmt.Errorf("the chart's tests failed: %w", err), wrote: true}
	}
	last := o.history.Last()
	release := o.records.loaded[last.Version]
	release.Labels[testedLabel] = strconv.Itoa(last.Version)
	return o.explain(o.records.Update(last.secret, release), Interrupted)
}
