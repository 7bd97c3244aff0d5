package rollout

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

func heldSince(since time.Time, count int) (held []*install.ControllerInstallation) {
	for i := range count {
		installation := &install.ControllerInstallation{}
		installation.Spec.Removal = &install.Removal{Since: metav1.NewMicroTime(since), Token: fmt.Sprint(since, i)}
		held = append(held, installation)
	}
	return held
}

func TestJudgeRemovals(t *testing.T) {
	registration, record := &install.ControllerRegistration{}, &install.RolloutSpec{}
	registration.Spec.Removal.BudgetPerHour = 3
	expect := func(why string, held []*install.ControllerInstallation, at time.Duration, approved, waiting int) Removals {
		t.Helper()
		got, count := JudgeRemovals(registration, record, held, epoch.Add(at)), 0
		if got.Held != nil {
			count = int(got.Held.Count)
		}
		if len(got.Approve) != approved || count != waiting {
			t.Errorf("%s: %d approved and %d waiting, want %d and %d", why, len(got.Approve), count, approved, waiting)
		}
		return got
	}

	small := heldSince(epoch, 2)
	if got := expect("an edit may not have shown its whole size yet", small, time.Second, 0, 0); !got.Next.Equal(epoch.Add(budgetSettle)) {
		t.Errorf("the budget decides at %s", got.Next)
	}
	expect("demand has not marked all of it", append(small, &install.ControllerInstallation{}), time.Minute, 0, 0)
	expect("it fits the budget", small, time.Minute, 2, 0)
	expect("a restart before the annotations charges nothing twice", small, time.Minute, 2, 0)

	second := heldSince(epoch.Add(10*time.Minute), 2)
	expect("the hour's budget is short by one, so none goes", second, 11*time.Minute, 0, 2)
	expect("nor later, nor while it is being undone", second[:1], 3*time.Hour, 0, 1)
	expect("the budget has come back for a new edit", append(heldSince(epoch.Add(3*time.Hour), 3), second...), 4*time.Hour, 3, 2)

	shown := expect("what waits has a token", second, 5*time.Hour, 0, 2).Held.Token
	registration.Annotations = map[string]string{install.AnnotationApproveRemoval: shown}
	expect("the token approves that set", second, 5*time.Hour, 2, 0)
	expect("also if only some were annotated before a restart", second[1:], 5*time.Hour, 1, 0)
	expect("and no other", heldSince(epoch.Add(5*time.Hour), 4), 6*time.Hour, 0, 4)
}
