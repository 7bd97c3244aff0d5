package installation

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// requiredRetry is for the objects that the hub did not make, and so may not be watching.
const requiredRetry = 10 * time.Second

// checkRequired lists the objects that the controller must finalize, afresh and from the shoot
// itself. It sets Required, and proceeds only if the listing succeeded and was empty.
func (p *pass) checkRequired(ctx context.Context, shoot *view) reconciler.Outcome {
	if !demand.ServesObjects(p.installation) {
		meta.RemoveStatusCondition(&p.installation.Status.Conditions, install.ConditionRequired)
		return reconciler.Proceed()
	}
	objects, err := shoot.census.Objects(ctx, p.installation.Spec.Serves)
	switch {
	case err != nil:
		p.assumeRequired(err.Error())
		return reconciler.Failed("ShootError", err)
	case len(objects) == 0:
		reconciler.SetCondition(p.installation, install.ConditionRequired, metav1.ConditionFalse, "NoObjects", "the shoot holds no object that the controller must finalize")
		return reconciler.Proceed()
	}
	message := "the shoot holds " + objects[0]
	if len(objects) > 1 {
		message += fmt.Sprintf(" and %d more", len(objects)-1)
	}
	message += ", which the controller must finalize before it can go"
	reconciler.SetCondition(p.installation, install.ConditionRequired, metav1.ConditionTrue, "ObjectsExist", message)
	outcome := reconciler.Waiting("Required", "%s", message)
	if len(p.installation.Spec.Reasons) == 0 || !p.installation.DeletionTimestamp.IsZero() {
		return outcome.Within(requiredRetry)
	}
	return outcome
}

// assumeRequired is for a shoot that cannot be asked. Unknown is never empty.
func (p *pass) assumeRequired(why string) {
	if demand.ServesObjects(p.installation) {
		reconciler.SetCondition(p.installation, install.ConditionRequired, metav1.ConditionTrue, "Unknown", "the shoot may hold objects that the controller must finalize, and cannot be asked: "+why)
	}
}
