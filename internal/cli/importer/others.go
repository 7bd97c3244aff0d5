package importer

import (
	"context"
	"path"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/drift"
	"github.com/trellis-hub/trellis/internal/release"
)

// searched are the kinds in which objects without a release are looked for. Listing every kind would be heavy on production.
var searched = []struct {
	group string
	kinds []string
}{
	{"apps", []string{"Deployment", "StatefulSet", "DaemonSet"}},
	{"batch", []string{"CronJob"}},
	{corev1.GroupName, []string{"Service", "ConfigMap", "Secret", "ServiceAccount"}},
	{"networking.k8s.io", []string{"Ingress", "NetworkPolicy"}},
	{rbacv1.GroupName, []string{"ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"}},
	{"storage.k8s.io", []string{"StorageClass"}},
	{"apiextensions.k8s.io", []string{"CustomResourceDefinition"}},
	{drift.ArgoGroup, []string{"Application"}},
	{drift.FluxKustomizeGroup, []string{"Kustomization"}},
}

// delivery is who has put objects into a shoot, and what stops them from doing so again.
type delivery struct{ by, stop string }

func byArgo(application string) delivery {
	return delivery{"Argo CD's Application " + application, "turn its automated sync off, and "}
}

func byKustomization(namespace, name string) delivery {
	return delivery{"Flux's Kustomization " + namespace + "/" + name, "set its spec.suspend, and "}
}

// noteOthers names what runs in a shoot without a record to import.
func (s *survey) noteOthers(ctx context.Context, c client.Client) {
	found := map[delivery][]string{}
	for _, among := range searched {
		for _, kind := range among.kinds {
			list := &metav1.PartialObjectMetadataList{}
			if err := listKind(ctx, c, schema.GroupKind{Group: among.group, Kind: kind}, list); err != nil {
				s.notes.add(s.shoot, "Not looked at: %v", err)
			}
			for i := range list.Items {
				s.classify(kind, &list.Items[i], found)
			}
		}
	}
	for d, objects := range found {
		what := "its objects"
		if len(objects) > 0 {
			what = display.Some(objects)
		}
		s.notes.add(s.shoot, "Not imported: %s has applied %s, with no Helm record; to adopt them, %sgive their chart or manifests to `trellis install NAME SOURCE --adopt`", d.by, what, d.stop)
	}
}

func (s *survey) classify(kind string, object *metav1.PartialObjectMetadata, found map[delivery][]string) {
	// An owner is named even if none of its objects is of a searched kind.
	name := func(d delivery, objects ...string) { found[d] = append(found[d], objects...) }
	switch {
	case kind == "Application":
		name(byArgo(object.Name))
	case kind == "Kustomization":
		name(byKustomization(object.Namespace, object.Name))
	case kind == "ConfigMap" && object.Labels["owner"] == "helm" && object.Labels["status"] == "deployed":
		s.notes.add(s.shoot, "Not imported: release %s/%s keeps its records in ConfigMaps, and the hub uses Secrets", object.Namespace, object.Labels["name"])
	default:
		if d, delivered := deliveryOf(kind, object); delivered {
			name(d, kind+" "+path.Join(object.Namespace, object.Name))
		}
	}
}

// deliveryOf passes over what a release or a controller has made, but for workloads that nobody claims.
func deliveryOf(kind string, object *metav1.PartialObjectMetadata) (_ delivery, delivered bool) {
	labels, annotations := object.Labels, object.Annotations
	wrote := func(is func(manager string) bool) bool {
		return slices.ContainsFunc(object.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool { return entry.Subresource == "" && is(entry.Manager) })
	}
	application := drift.ApplicationOf(object)
	switch {
	case release.OfObject(object).Name != "", len(object.OwnerReferences) > 0:
		return delivery{}, false
	case application != "":
		return byArgo(application), true
	case labels[drift.FluxKustomizeGroup+"/name"] != "":
		return byKustomization(labels[drift.FluxKustomizeGroup+"/namespace"], labels[drift.FluxKustomizeGroup+"/name"]), true
	case annotations[releasev1.HookAnnotation] != "":
		return delivery{}, false
	case annotations[corev1.LastAppliedConfigAnnotation] != "", wrote(func(manager string) bool { return manager == "kubectl" || manager == "kubectl-create" }):
		// A note for each namespace keeps one with many objects from hiding the others.
		if object.Namespace != "" {
			return delivery{by: "kubectl, in namespace " + object.Namespace + ","}, true
		}
		return delivery{by: "kubectl"}, true
	}
	return delivery{by: "another tool"}, slices.Contains(searched[0].kinds, kind)
}
