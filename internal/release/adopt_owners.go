package release

import (
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/trellis-hub/trellis/internal/drift"
)

// How GitOps controllers mark their objects.
var (
	fluxKinds   = []schema.GroupKind{{Group: drift.FluxHelmGroup, Kind: "HelmRelease"}, {Group: drift.FluxKustomizeGroup, Kind: "Kustomization"}}
	application = schema.GroupKind{Group: drift.ArgoGroup, Kind: "Application"}

	gitOpsLabels = []string{
		drift.ArgoInstanceLabel,
		drift.FluxHelmGroup + "/name", drift.FluxHelmGroup + "/namespace", drift.FluxKustomizeGroup + "/name", drift.FluxKustomizeGroup + "/namespace",
	}
	markLabels      = append([]string{managedByLabel}, gitOpsLabels...)
	markAnnotations = []string{nameAnnotation, namespaceAnnotation, drift.ArgoTrackingAnnotation}
)

// withoutMarks returns a copy of an object without what says whose it is.
func withoutMarks(object *unstructured.Unstructured) *unstructured.Unstructured {
	return dropMetadata(object, markLabels, markAnnotations)
}

func dropMetadata(object *unstructured.Unstructured, labels, annotations []string) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	without := func(entries map[string]string, keys []string) map[string]string {
		if maps.DeleteFunc(entries, func(key, _ string) bool { return slices.Contains(keys, key) }); len(entries) == 0 {
			return nil
		}
		return entries
	}
	plain := object.DeepCopy()
	plain.SetLabels(without(plain.GetLabels(), labels))
	plain.SetAnnotations(without(plain.GetAnnotations(), annotations))
	return plain
}

// gitOpsOwner is what the hub reads of a HelmRelease, a Kustomization or an Application.
type gitOpsOwner struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Suspend    bool `json:"suspend"`
		SyncPolicy struct {
			Automated *struct {
				Enabled *bool `json:"enabled"`
			} `json:"automated"`
		} `json:"syncPolicy"`
	} `json:"spec"`
}

// checkOwnersHaveStopped can see only an owner that is described in the shoot itself. Any other shows by its next write.
func (o *operation) checkOwnersHaveStopped(objects []*unstructured.Unstructured) error {
	for _, kind := range fluxKinds {
		named := sets.New[string]()
		for _, object := range objects {
			if labels := object.GetLabels(); labels[kind.Group+"/name"] != "" && object.GetAnnotations()[kind.Group+"/reconcile"] != "disabled" {
				named.Insert(labels[kind.Group+"/namespace"] + "/" + labels[kind.Group+"/name"])
			}
		}
		owners, err := o.ownersOfKind(kind, named)
		if err != nil {
			return err
		}
		for _, owner := range owners {
			if name := owner.Namespace + "/" + owner.Name; named.Has(name) && !owner.Spec.Suspend {
				return failure(OwnerActive, "Flux's %s %s still looks after release %s, so nothing was changed. Set its spec.suspend, in Git too, and the hub goes on. Deleting it before that would uninstall", kind.Kind, name, o.release)
			}
		}
	}
	named := sets.New[string]()
	for _, object := range objects {
		named.Insert(drift.ApplicationOf(object))
	}
	owners, err := o.ownersOfKind(application, named.Delete(""))
	for _, owner := range owners {
		automated := owner.Spec.SyncPolicy.Automated
		if named.HasAny(owner.Name, owner.Namespace+"_"+owner.Name) && automated != nil && (automated.Enabled == nil || *automated.Enabled) {
			return failure(OwnerActive, "Argo CD's Application %s/%s still syncs the objects of release %s, so nothing was changed. Turn its automated sync off, in Git too, and the hub goes on", owner.Namespace, owner.Name, o.release)
		}
	}
	return err
}

func (o *operation) ownersOfKind(kind schema.GroupKind, named sets.Set[string]) ([]gitOpsOwner, error) {
	if len(named) == 0 {
		return nil, nil
	}
	mapping, err := o.catalog.anyVersion(kind.WithVersion(""))
	if CauseOf(err) == MissingKind {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	list, err := o.resource(ObjectID{Resource: mapping.Resource}).List(o.ctx, metav1.ListOptions{})
	if apierrors.IsForbidden(err) {
		return nil, failure(OwnerActive, "the objects are marked as those of %s %s, and the hub may not list that kind to see whether it has stopped", kind.Kind, sets.List(named)[0])
	} else if err != nil {
		return nil, err
	}
	owners := make([]gitOpsOwner, len(list.Items))
	for i := range list.Items {
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(list.Items[i].Object, &owners[i]); err != nil {
			return nil, err
		}
	}
	return owners, nil
}
