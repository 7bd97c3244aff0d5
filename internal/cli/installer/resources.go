package installer

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

var (
	resourceFlag  = regexp.MustCompile(`^([A-Za-z0-9][-_A-Za-z0-9]{0,62})=([A-Za-z]+)/(.+)$`)
	resourceKinds = map[string]string{"secret": install.KindSecret, "configmap": install.KindConfigMap}
)

// parseResources reads the values of --resource. Its errors do not quote one, which could be a password given by mistake.
func parseResources(flags []string) ([]install.NamedResource, error) {
	var resources []install.NamedResource
	for _, flag := range flags {
		parts := resourceFlag.FindStringSubmatch(flag)
		if parts == nil || resourceKinds[strings.ToLower(parts[2])] == "" || len(validation.IsDNS1123Subdomain(parts[3])) > 0 {
			return nil, fmt.Errorf("--resource: want NAME=secret/OBJECT or NAME=configmap/OBJECT, where OBJECT is a name in %s", common.HubNamespace)
		}
		resource := install.NamedResource{Name: parts[1]}
		resource.ResourceRef.Kind, resource.ResourceRef.Name = resourceKinds[strings.ToLower(parts[2])], parts[3]
		if indexOfResource(resources, resource.Name) >= 0 {
			return nil, fmt.Errorf("--resource %s is given twice", resource.Name)
		}
		resources = append(resources, resource)
	}
	return resources, nil
}

func indexOfResource(resources []install.NamedResource, name string) int {
	return slices.IndexFunc(resources, func(r install.NamedResource) bool { return r.Name == name })
}

// withResources merges by name, as an apply does. It changes base.
func withResources(base, asked []install.NamedResource) []install.NamedResource {
	for _, resource := range asked {
		if i := indexOfResource(base, resource.Name); i >= 0 {
			base[i] = resource
		} else {
			base = append(base, resource)
		}
	}
	return base
}

// resourceNotes names the objects that do not exist. Whoever installs need not have the right to look.
func (c *Change) resourceNotes(ctx context.Context) (notes []string) {
	for _, resource := range c.deployment.Spec.Resources {
		ref, object := resource.ResourceRef, &metav1.PartialObjectMetadata{}
		object.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(ref.Kind))
		if apierrors.IsNotFound(c.platform.Get(ctx, client.ObjectKey{Namespace: common.HubNamespace, Name: ref.Name}, object)) {
			notes = append(notes, fmt.Sprintf("There is no %s %s in the namespace %s. Shoots whose values read it fail, and go on by themselves once there is.", ref.Kind, ref.Name, common.HubNamespace))
		}
	}
	return notes
}
