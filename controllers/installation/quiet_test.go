package installation

import (
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

func TestBriefStepsAreNotWritten(t *testing.T) {
	// The clock stands still in here.
	synctest.Test(t, func(t *testing.T) {
		for name, c := range map[string]struct {
			reason string
			age    time.Duration
			silent bool
		}{
			"a routine step that has just begun": {"Deploying", time.Second, true},
			"one that lasts":                     {"Deploying", quietAfterMove, false},
			"workloads that are just applied":    {"Progressing", 0, true},
			"workloads that take their time":     {"Progressing", quietAfterDeploy, false},
			"anything unusual":                   {"ShootUnreachable", 0, false},
			"a clock that was set back":          {"Deploying", -time.Hour, false},
		} {
			began := time.Now().Add(-c.age)
			p := &pass{installation: &install.ControllerInstallation{}, slot: &slot{deployedAt: began}}
			p.installation.CreationTimestamp = metav1.NewTime(began)
			if got := p.unlessBrief(reconciler.Waiting(c.reason, "waiting")).IsSilent(); got != c.silent {
				t.Errorf("%s: silent is %t", name, got)
			}
		}
	})
}
