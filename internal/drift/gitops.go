package drift

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The API groups of GitOps controllers, and how Argo CD marks its objects. Flux's marks start with its groups.
const (
	FluxHelmGroup      = "helm.toolkit.fluxcd.io"
	FluxKustomizeGroup = "kustomize.toolkit.fluxcd.io"
	ArgoGroup          = "argoproj.io"

	ArgoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	ArgoInstanceLabel      = "argocd.argoproj.io/instance"
)

const argoCD = "Argo CD"

// Controller names the GitOps controller that writes as a field manager, or is empty.
func Controller(manager string) string {
	switch {
	case manager == "helm-controller", manager == "kustomize-controller":
		return "Flux's " + manager
	case strings.HasPrefix(manager, "argocd"):
		return argoCD
	}
	return ""
}

// ApplicationOf names the Argo CD Application that has marked an object as its own, or is empty.
func ApplicationOf(object metav1.Object) string {
	tracked, _, _ := strings.Cut(object.GetAnnotations()[ArgoTrackingAnnotation], ":")
	name := cmp.Or(tracked, object.GetLabels()[ArgoInstanceLabel])
	byArgo := func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && Controller(entry.Manager) == argoCD
	}
	// Charts set this label too.
	if name == "" && slices.ContainsFunc(object.GetManagedFields(), byArgo) {
		return object.GetLabels()["app.kubernetes.io/instance"]
	}
	return name
}
