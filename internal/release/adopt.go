package release

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/drift"
)

// adoption is what an operation notes while the release that runs, if any, is not the hub's.
type adoption struct {
	// strays are the release's records in another namespace, where Flux can keep them.
	strays []Record
	// live holds each object that was asked for, with nil for one that does not exist.
	live map[ObjectID]*unstructured.Unstructured
	// disableHooks is the action's own field, which it reads only after it has stored its record.
	disableHooks *bool
	// found means that something was there to adopt.
	found bool
}

// Adopts reports whether a deploy into the slot would take over whatever it finds. An adoption that has begun is carried on as one.
func (s Slot) Adopts(history History) bool {
	running, last := history.Running(), history.Last()
	begun := last != nil && last.Adopting && last.Installation == s.Installation && last.Status != common.StatusDeployed && last.Status != common.StatusUninstalled
	return (s.Adopt || begun) && (running == nil || running.Installation != s.Installation || running.Controller != "")
}

// beginAdoption reads the release's history as if all of it were in the release's namespace.
func (o *operation) beginAdoption(slot Slot) (err error) {
	o.adoption = &adoption{live: map[ObjectID]*unstructured.Unstructured{}}
	if o.adoption.strays, err = o.findStrays(); err != nil {
		return err
	}
	for _, stray := range o.adoption.strays {
		if o.records.find(stray.secret) < 0 {
			o.history.Records = append(o.history.Records, stray)
		}
	}
	o.history.sort()
	o.noteHistory()
	if last := o.history.Last(); last != nil && last.Unfinished() && last.Installation != slot.Installation {
		return failure(Conflict, "release %s is %s; let that helm command end, or run `helm rollback`", o.release, last.Status)
	}
	return nil
}

// refuseStrays keeps an install off a release whose objects would pass Helm's check of ownership.
func (o *operation) refuseStrays() error {
	if len(o.history.Records) > 0 || o.adoption != nil || o.lacksNamespace {
		return nil
	}
	strays, err := o.findStrays()
	if len(strays) > 0 {
		return failure(Conflict, "release %s was installed by someone else, who keeps its records in namespace %s; take it over with --adopt, or choose another releaseName", o.release, strays[0].namespace)
	}
	return err
}

func (o *operation) findStrays() (strays []Record, _ error) {
	list, err := o.listRecords(o.ctx, metav1.NamespaceAll, o.release.Name)
	if apierrors.IsForbidden(err) {
		// With narrowed rights, the objects are adopted without their history.
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("looking for records of release %s in other namespaces: %w", o.release, err)
	}
	// A release of the same name elsewhere is usually just that, and one of its records tells.
	isOurs := map[string]bool{o.release.Namespace: false}
	for i := range list.Items {
		record := recordOf(&list.Items[i])
		if _, known := isOurs[record.namespace]; !known {
			stored, err := o.readRecord(o.ctx, record)
			if err != nil {
				return nil, err
			}
			isOurs[record.namespace] = stored.Namespace == o.release.Namespace
		}
		if isOurs[record.namespace] {
			strays = append(strays, record)
		}
	}
	return strays, nil
}

// moveStrays leaves no record behind, since Flux or helm could uninstall the release by it.
func (o *operation) moveStrays() error {
	secrets := o.core.Secrets(o.release.Namespace)
	for _, stray := range o.adoption.strays {
		old, err := o.core.Secrets(stray.namespace).Get(o.ctx, stray.secret, metav1.GetOptions{})
		if err != nil {
			return err
		}
		moved := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: old.Name, Labels: old.Labels}, Type: old.Type, Data: old.Data}
		if moved, err = secrets.Create(o.ctx, moved, metav1.CreateOptions{FieldManager: fieldManager}); apierrors.IsAlreadyExists(err) {
			moved, err = secrets.Get(o.ctx, old.Name, metav1.GetOptions{})
		}
		if err != nil {
			return fmt.Errorf("moving the release's records from namespace %s: %w", stray.namespace, err)
		}
		if !bytes.Equal(moved.Data[recordKey], old.Data[recordKey]) {
			return failure(Conflict, "release %s has one history in its own namespace, and another in %s; delete the Secrets of the one that is stale", o.release, stray.namespace)
		}
		o.history.Records[o.records.find(stray.secret)] = recordOf(moved)
	}
	for _, stray := range o.adoption.strays {
		if err := o.core.Secrets(stray.namespace).Delete(o.ctx, stray.secret, metav1.DeleteOptions{}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting a moved record from namespace %s: %w", stray.namespace, err)
		}
	}
	return nil
}

// look reads an object once for the whole adoption.
func (o *operation) look(id ObjectID) (*unstructured.Unstructured, error) {
	live, known := o.adoption.live[id]
	if known {
		return live, nil
	}
	live, err := o.get(o.ctx, id)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", id, err)
	}
	o.adoption.live[id] = live
	return live, nil
}

// survey runs before the first write. It refuses what has another owner, and decides on the hooks.
func (o *operation) survey(release *releasev1.Release) error {
	objects := o.built[release.Manifest]
	var present []*unstructured.Unstructured
	for _, object := range objects {
		live, err := o.look(object.ID())
		if err != nil {
			return err
		}
		if live == nil {
			continue
		}
		if belongsToAnother(live, o.release) {
			if adoptable, err := o.mayAdopt(o.ctx, o.release, live); err != nil {
				return err
			} else if !adoptable {
				return conflict(object.ID(), OfObject(live))
			}
		}
		present = append(present, live)
	}
	if err := o.checkOwnersHaveStopped(present); err != nil {
		return err
	}

	if o.history.Running() != nil {
		o.adoption.found = true
		*o.adoption.disableHooks = len(objects) == len(o.previous) && !slices.ContainsFunc(objects, func(object Object) bool {
			previous, existed := o.previous[object.ID().versionless()]
			return !existed || !reflect.DeepEqual(withoutMarks(previous.Unstructured), withoutMarks(object.Unstructured))
		})
	} else if last := o.history.Last(); last != nil && last.Installation != "" && !last.Adopting && len(o.earlier) > 0 {
		// What is there is from the hub's own failed install.
		return nil
	} else {
		// An install's hooks would set up again what has long been running.
		o.adoption.found = slices.ContainsFunc(present, func(live *unstructured.Unstructured) bool { return !isCRD(live) && live.GetKind() != "Namespace" })
		*o.adoption.disableHooks = o.adoption.found && (len(present) == len(objects) || slices.ContainsFunc(present, hasPods))
	}
	if o.adoption.found {
		release.Labels[adoptingLabel] = release.Labels[appliedVersionLabel]
	}
	return nil
}

// adoptionOptions lets the hub inherit an object from whoever has delivered it.
func (o *operation) adoptionOptions(object Object, options drift.Options) drift.Options {
	if o.adoption == nil {
		return options
	}
	options.Inherit = true
	if live := o.adoption.live[object.ID()]; options.Previous == nil && live != nil {
		if applied, err := parse(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]); err == nil && len(applied) == 1 {
			options.Previous = applied[0]
		}
	}
	return options
}
