package installation

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/shell"
)

const (
	reasonHeld    = "Held"
	reasonRefused = install.ReasonHoldRefused
	suggestedHold = 4 * time.Hour
	// An annotation can be far longer than any hold.
	maxHoldBytes = 2 * incident.MaxReasonBytes
)

// annotatedHold is the annotation on an object in the shoot.
type annotatedHold struct{ value, manager string }

func holdOf(object metav1.Object) *annotatedHold {
	value := object.GetAnnotations()[install.AnnotationHoldUntil]
	if value == "" {
		return nil
	}
	hold := &annotatedHold{value: strings.Clone(value[:min(len(value), maxHoldBytes)])}
	for _, entry := range object.GetManagedFields() {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+install.AnnotationHoldUntil+`"`)) {
			hold.manager = entry.Manager
		}
	}
	return hold
}

func howToHold(id release.ObjectID) string {
	object := shell.Quote(id.Resource.GroupResource().String() + "/" + id.Name)
	if id.Namespace != "" {
		object += " -n " + id.Namespace
	}
	return fmt.Sprintf("To keep changes to this release for four hours, first run: kubectl annotate --overwrite %s %s=%s",
		object, install.AnnotationHoldUntil, incident.FormatHold(time.Now().Add(suggestedHold), ""))
}

// noteHold puts the hold that is in force into status. Unless the pass has seen all of the objects, one that they had stands.
func (p *pass) noteHold(ctx context.Context) {
	now, status := time.Now(), &p.installation.Status
	hold, refused := incident.HoldOn(p.target.Shoot, p.installation.Spec.Source.Name, now)
	var refusedAt *tracked
	if p.looked && p.slot.running != nil {
		for i, object := range p.slot.running.objects {
			if object.hold == nil {
				continue
			}
			name := p.secrets().Mask(object.id.String())
			if one, err := incident.ParseHold(object.hold.value, now); err != nil {
				refused, refusedAt = fmt.Errorf("the annotation %s on %s holds nothing: %w", install.AnnotationHoldUntil, name, err), &p.slot.running.objects[i]
			} else if one != nil {
				one.Object, one.Manager = name, object.hold.manager
				hold = incident.Later(hold, one)
			}
		}
	}
	if known := status.Hold; known != nil && known.Object != "" && known.Until.After(now) && (!p.looked || p.lookErr != nil) {
		hold = incident.Later(hold, known)
	}

	before := meta.FindStatusCondition(status.Conditions, install.ConditionHeld)
	switch status.Hold = hold; {
	case hold != nil:
		reconciler.SetCondition(p.installation, install.ConditionHeld, metav1.ConditionTrue, reasonHeld, "it is held "+incident.DescribeHold(hold))
	case refused != nil:
		if p.setIfNews(install.ConditionHeld, metav1.ConditionFalse, reasonRefused, refused.Error()) && refusedAt != nil {
			p.tell(ctx, *refusedAt, reasonRefused, "For Trellis, "+refused.Error()+". "+howToHold(refusedAt.id))
		}
	case before != nil && (p.looked || before.Reason != reasonRefused):
		// The rollout counts its deadline from this transition.
		reconciler.SetCondition(p.installation, install.ConditionHeld, metav1.ConditionFalse, "Ended", "")
	}
}

// held is Proceed without a hold.
func (p *pass) held() reconciler.Outcome {
	hold := p.installation.Status.Hold
	if hold == nil {
		return reconciler.Proceed()
	}
	return reconciler.Waiting(reasonHeld, "a change waits, since the release is held %s", incident.DescribeHold(hold)).Within(time.Until(hold.Until.Time))
}
