//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func inTime(d time.Duration) string { return time.Now().Add(d).UTC().Format(time.RFC3339) }

// editByHand changes the message of the addon's ConfigMap on its shoot, as a person would.
func (a *addon) editByHand(message string) {
	a.t.Helper()
	a.kubectl("patch", "configmap", a.name, "-p", "data: {message: "+message+"}")
}

// awaitDrifted returns once the hub has seen drift and left it.
func (a *addon) awaitDrifted(reason string) string {
	a.t.Helper()
	return a.Await(a.t, a.installation(a.shoot), install.ConditionDrifted, metav1.ConditionTrue, reason).Message
}

// awaitShootEvent returns the message of an event in the addon's namespace.
func (a *addon) awaitShootEvent(reason string) (message string) {
	a.t.Helper()
	harness.Eventually(a.t, func() error {
		events := &corev1.EventList{}
		harness.Check(a.t, a.shoot.List(a.t.Context(), events, client.InNamespace(a.name), client.MatchingFields{"reason": reason}))
		if len(events.Items) == 0 {
			return fmt.Errorf("the shoot has no event %s", reason)
		}
		message = events.Items[len(events.Items)-1].Message
		return nil
	})
	return message
}

// wantExceptions checks what status says of the addon, as "Hold shoot-1".
func (a *addon) wantExceptions(want ...string) {
	a.t.Helper()
	var got []string
	for _, exception := range slices.DeleteFunc(decodeOutput[overview.Overview](a.t, a.Trellis(a.t, "status", "-o", "json")).Exceptions,
		func(e state.Exception) bool { return e.Install != a.name }) {
		got = append(got, exception.Kind+" "+strings.TrimPrefix(exception.Shoot, harness.Namespace+"/"))
	}
	if !slices.Equal(got, want) {
		a.t.Fatalf("status has the exceptions %q, want %q", got, want)
	}
}
