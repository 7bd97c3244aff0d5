package crossplane

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const deploymentName = "crossplane"

// core stands for one Pod of Crossplane: init runs again when it changes.
type core struct {
	uid        types.UID
	generation int64
	major      int
}

// findCore reports whether a Pod of Crossplane would be running, and which.
func (s *simulator) findCore(ctx context.Context) (core, bool, error) {
	d, err := s.clients.AppsV1().Deployments(Namespace).Get(ctx, deploymentName, metav1.GetOptions{})
	if err != nil {
		return core{}, false, client.IgnoreNotFound(err)
	}
	container := d.Spec.Template.Spec.Containers[0]
	tag := parseReference(container.Image).tag
	found := core{uid: d.UID, generation: d.Generation, major: majorOf(tag, d.Labels["app.kubernetes.io/version"])}
	if workloads.IsHeld(d) || terminating(d) || ptr.Deref(d.Spec.Replicas, 1) == 0 || workloads.IsBroken(container.Image) || found.refuses(container) {
		return core{}, false, nil
	}
	return found, true, nil
}

// majorOf takes the first version that names a known major, and otherwise the latest.
func majorOf(versions ...string) int {
	for _, version := range versions {
		switch major, _, _ := strings.Cut(strings.TrimPrefix(version, "v"), "."); major {
		case "1":
			return 1
		case "2":
			return 2
		}
	}
	return 2
}

// refuses reports whether Crossplane would exit over its flags.
func (c core) refuses(container corev1.Container) bool {
	return c.major >= 2 && slices.ContainsFunc(container.Args, func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return flag == "--registry"
	})
}

// contentKinds lists the kinds that packages bring, owners before what they own.
func (c core) contentKinds() []kind {
	if c.major == 1 {
		return []kind{compositeDefinitionKind, crdKind}
	}
	return []kind{compositeDefinitionKind, managedDefinitionKind, crdKind}
}

func terminating(obj metav1.Object) bool {
	return obj.GetDeletionTimestamp() != nil
}
