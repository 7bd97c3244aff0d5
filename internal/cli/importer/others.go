package importer

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const groupArgo = "argoproj.io"

// listKind fills a list at the version that the cluster prefers. It stays empty if the kind is unknown there.
func listKind(ctx context.Context, c client.Client, kind schema.GroupKind, list client.ObjectList, options ...client.ListOption) error {
	mapping, err := c.RESTMapper().RESTMapping(kind)
	if meta.IsNoMatchError(err) {
		return nil
	}
	if err == nil {
		list.GetObjectKind().SetGroupVersionKind(mapping.GroupVersionKind.GroupVersion().WithKind(kind.Kind + "List"))
		err = c.List(ctx, list, options...)
	}
	if err != nil {
		return fmt.Errorf("listing %ss: %w", kind.Kind, err)
	}
	return nil
}

// noteOthers names what runs in a shoot without a record to import.
func (s *survey) noteOthers(ctx context.Context, c client.Client) {
	each := func(group, kind string, describe func(object *metav1.PartialObjectMetadata) string, options ...client.ListOption) {
		list := &metav1.PartialObjectMetadataList{}
		if err := listKind(ctx, c, schema.GroupKind{Group: group, Kind: kind}, list, options...); err != nil {
			s.notes.add(s.shoot, "Not looked at: %v", err)
		}
		for i := range list.Items {
			if what := describe(&list.Items[i]); what != "" {
				s.notes.add(s.shoot, "Not imported: %s", what)
			}
		}
	}
	unrecorded := func(kind string) func(*metav1.PartialObjectMetadata) string {
		return func(object *metav1.PartialObjectMetadata) string {
			return fmt.Sprintf("%s %s/%s has no Helm record; give its chart or manifests to `trellis install --adopt`", kind, object.Namespace, object.Name)
		}
	}
	each(groupArgo, "Application", unrecorded("Argo CD Application"))
	each(groupFluxKustomize, "Kustomization", unrecorded("Flux Kustomization"))
	each("", "ConfigMap", func(record *metav1.PartialObjectMetadata) string {
		return fmt.Sprintf("release %s/%s keeps its records in ConfigMaps, and the hub uses Secrets", record.Namespace, record.Labels["name"])
	}, client.MatchingLabels{"owner": "helm", "status": "deployed"})

	for _, kind := range []string{"Deployment", "StatefulSet", "DaemonSet"} {
		each("apps", kind, func(workload *metav1.PartialObjectMetadata) string {
			application, _, tracked := strings.Cut(workload.Annotations["argocd."+groupArgo+"/tracking-id"], ":")
			switch {
			case workload.Annotations["meta.helm.sh/release-name"] != "", len(workload.OwnerReferences) > 0, workload.Labels[groupFluxKustomize+"/name"] != "":
				return ""
			case tracked:
				return unrecorded("Argo CD Application " + application + "'s " + kind)(workload)
			}
			return unrecorded(kind)(workload)
		})
	}
}
