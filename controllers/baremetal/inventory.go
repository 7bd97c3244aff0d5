package baremetal

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

func hostNamespaceOf(machine *infrastructure.BareMetalMachine) string {
	return cmp.Or(machine.Spec.HostNamespace, machine.Namespace)
}

func (p *pass) borrows() bool { return hostNamespaceOf(p.object) != p.object.Namespace }

// checkLender proceeds if the machine may take a host from the namespace that it names. Hosts that it has, it keeps.
func (p *pass) checkLender(ctx context.Context) reconciler.Outcome {
	if !p.borrows() {
		return reconciler.Proceed()
	}
	own, lender := &corev1.Namespace{}, &corev1.Namespace{}
	for name, namespace := range map[string]*corev1.Namespace{p.object.Namespace: own, hostNamespaceOf(p.object): lender} {
		if err := p.Live.Get(ctx, client.ObjectKey{Name: name}, namespace); client.IgnoreNotFound(err) != nil {
			return reconciler.Failed("PlatformError", err)
		}
	}
	switch selector, err := labels.Parse(lender.Annotations[infrastructure.AnnotationHostsFor]); {
	case err != nil:
		return reconciler.Waiting("HostsNotOffered", "the annotation %s of namespace %s: %v", infrastructure.AnnotationHostsFor, lender.Name, err)
	case selector.Empty() || !selector.Matches(labels.Set(own.Labels)):
		return reconciler.Waiting("HostsNotOffered", "namespace %s needs the annotation %s, with a label selector that matches namespace %s",
			hostNamespaceOf(p.object), infrastructure.AnnotationHostsFor, own.Name)
	}
	return reconciler.Proceed()
}

func (p *pass) userDataCopy() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: hostNamespaceOf(p.object), Name: names.Join("user-data", p.object.Namespace, p.object.Name)}}
}

// userData returns the name of the Secret that the host boots with. Metal3 reads only those in the host's own namespace.
func (p *pass) userData(ctx context.Context) (string, error) {
	key, original := client.ObjectKey{Namespace: p.object.Namespace, Name: *p.machine.Spec.Bootstrap.DataSecretName}, &corev1.Secret{}
	if !p.borrows() {
		return key.Name, nil
	}
	if err := p.Live.Get(ctx, key, original); err != nil {
		return "", fmt.Errorf("reading the bootstrap data: %w", err)
	}
	copied := p.userDataCopy()
	copied.Data = original.Data
	return copied.Name, client.IgnoreAlreadyExists(p.Client.Create(ctx, copied))
}

func (p *pass) deleteUserData(ctx context.Context) reconciler.Outcome {
	if p.borrows() {
		if err := p.Client.Delete(ctx, p.userDataCopy()); client.IgnoreNotFound(err) != nil {
			return reconciler.Failed("PlatformError", err)
		}
	}
	return reconciler.Proceed()
}
