package retry

import (
	"context"
	"errors"
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

func TestTheLastAttemptDecides(t *testing.T) {
	conflict := apierrors.NewConflict(schema.GroupResource{}, "a", errors.New("changed"))
	for why, results := range map[string][]error{
		"a conflict is tried again":           {conflict, nil},
		"another error is not":                {errors.New("refused")},
		"a cancelled attempt is no success":   {fmt.Errorf("patch: %w", context.Canceled)},
		"nor is one that ran out of time":     {context.DeadlineExceeded},
		"an earlier conflict hides no cause":  {conflict, context.DeadlineExceeded},
		"conflicts end after so many of them": {conflict, conflict, conflict, conflict, conflict, conflict},
	} {
		attempts := 0
		err := OnConflict(func() error { attempts++; return results[attempts-1] })
		if want := results[len(results)-1]; !errors.Is(err, want) || attempts != len(results) {
			t.Errorf("%s: %v after %d attempts, want %v after %d", why, err, attempts, want, len(results))
		}
	}
}
