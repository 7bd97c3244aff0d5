package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/duration"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// deletion is an object that was deleted, and is still there.
type deletion struct {
	object client.Object
	kind   kind
	on     *cluster
}

func (e *exam) checkDeletions(ctx context.Context, c *Check) {
	for _, roles := range e.roles() {
		on, where := e.holder(roles[0])
		if !e.available(c, on, "the deletions on "+where) {
			continue
		}
		// The kinds of a part that is off count too: nothing releases their finalizers.
		kinds := slices.DeleteFunc(slices.Clone(on.kinds), func(k kind) bool { return !k.served || !slices.Contains(roles, k.home) })
		if len(kinds) == 0 {
			c.skipped(Gap{What: "the deletions on " + where, Why: "it serves none of Trellis's kinds", Prevented: true})
			continue
		}
		found, errs := make([][]deletion, len(kinds)), make([]error, len(kinds))
		inParallel(len(kinds), func(i int) { found[i], errs[i] = e.listDeletions(ctx, on, kinds[i]) })

		var unread []string
		var cause error
		for i, err := range errs {
			if err != nil {
				unread, cause = append(unread, kinds[i].gvk().Kind), err
			}
		}
		if read := len(kinds) - len(unread); read > 0 {
			c.looked("%s on %s", display.Count(read, "kind"), where)
		}
		if cause != nil {
			c.failedTo(fmt.Sprintf("the deletions of %s on %s", display.Some(unread), where), cause)
		}
		e.reportStuck(c, slices.Concat(found...))
	}
}

// listDeletions reads whole objects only of a kind whose metadata shows one that is old enough.
func (e *exam) listDeletions(ctx context.Context, on *cluster, k kind) (found []deletion, _ error) {
	var scope client.InNamespace
	if on == e.platform {
		scope = client.InNamespace(e.Namespace)
	}
	listKind := k.gvk().GroupVersion().WithKind(k.crd.Spec.Names.ListKind)
	outlines := &metav1.PartialObjectMetadataList{}
	outlines.SetGroupVersionKind(listKind)
	if err := on.List(ctx, outlines, scope); err != nil || !slices.ContainsFunc(outlines.Items, func(o metav1.PartialObjectMetadata) bool {
		return o.DeletionTimestamp != nil && e.isOverdue(o.DeletionTimestamp.Time)
	}) {
		return nil, err
	}
	list, err := on.Scheme().New(listKind)
	if err == nil {
		err = on.List(ctx, list.(client.ObjectList), scope)
	}
	if err != nil {
		return nil, err
	}
	err = meta.EachListItem(list, func(item runtime.Object) error {
		if object := item.(client.Object); object.GetDeletionTimestamp() != nil {
			found = append(found, deletion{object: object, kind: k, on: on})
		}
		return nil
	})
	return found, err
}

func (e *exam) isOverdue(began time.Time) bool { return e.now.Sub(began) >= e.StuckAfter }

func (e *exam) reportStuck(c *Check, all []deletion) {
	slices.SortStableFunc(all, func(a, b deletion) int {
		return a.object.GetDeletionTimestamp().Compare(b.object.GetDeletionTimestamp().Time)
	})
	for _, d := range all {
		if !e.isOverdue(d.begins(all)) {
			continue
		}
		name, r := d.kind.gvk().Kind, e.remedyFor(d)
		detail := fmt.Sprintf("deleted %s ago", duration.HumanDuration(e.now.Sub(d.object.GetDeletionTimestamp().Time)))
		c.found(Finding{Severity: Failed, Reason: r.reason, Message: fmt.Sprintf("A deletion is stuck on the %s cluster: %s.", d.on.role, strings.ReplaceAll(r.cause, "KIND", name)), Fix: r.fix},
			Item{Name: nameOf(name, d.object), Detail: strings.TrimSuffix(detail+"; "+d.blocker(), "; "), Commands: r.commands})
	}
}

// begins is when the hub is meant to start on a deletion: backups have a grace period, and a bucket waits for those of its entries.
func (d deletion) begins(all []deletion) time.Time {
	var lifecycle install.BackupLifecycle
	switch object := d.object.(type) {
	case *install.BackupEntry:
		lifecycle = object.Spec.BackupLifecycle
	case *install.BackupBucket:
		lifecycle = object.Spec.BackupLifecycle
	}
	begins := cmp.Or(state.GraceEnd(d.object, lifecycle), d.object.GetDeletionTimestamp().Time)
	if bucket, isBucket := d.object.(*install.BackupBucket); isBucket {
		for _, other := range all {
			if entry, ok := other.object.(*install.BackupEntry); ok && entry.Namespace == bucket.Namespace && entry.Spec.BucketRef.Name == bucket.Name && other.begins(nil).After(begins) {
				begins = other.begins(nil)
			}
		}
	}
	return begins
}

// verdict is the hub's last word on the deletion. Unlike state.Of, it has the cause also of an object that stays in service meanwhile.
func (d deletion) verdict() state.Verdict {
	object, reconciled := d.object.(state.Object)
	if !reconciled {
		return state.Verdict{State: state.Deleting}
	}
	verdict := state.Of(object)
	if ready := object.CommonStatus().Current(common.ConditionReady, object.GetGeneration()); ready != nil && verdict.Cause() == "" {
		verdict.Reason, verdict.Message = ready.Reason, ready.Message
	}
	return verdict
}

func (d deletion) blocker() string {
	if cause := d.verdict().Cause(); cause != "" && d.isHubs() {
		return cause
	}
	return "it has the finalizers " + strings.Join(d.object.GetFinalizers(), ", ")
}
