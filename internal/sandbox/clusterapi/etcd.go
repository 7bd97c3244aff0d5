package clusterapi

import (
	"context"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	controlplanev1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/mirror"
)

// etcdEndpoint is how a template asks for the sandbox's etcd. Nothing dials it.
const etcdEndpoint = "https://etcd.sandbox.invalid:2379"

// etcdPair is parsed by the managers, and opens nothing.
var etcdPair = sync.OnceValues(func() (map[string][]byte, error) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("etcd.sandbox.invalid", nil, nil)
	return map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}, err
})

// supplyEtcdSecrets plays the operator of an external etcd. KubeadmControlPlane would
// check a stacked one through a port-forward, which takes a kubelet.
func supplyEtcdSecrets(ctx context.Context, c client.WithWatch) error {
	m := mirror.New(c)
	planes := mirror.Add(m, &controlplanev1.KubeadmControlPlane{}, &controlplanev1.KubeadmControlPlaneList{})
	secrets := mirror.Add(m, &corev1.Secret{}, &corev1.SecretList{}, client.HasLabels{clusterv1.ClusterNameLabel})
	err := m.Until(ctx, func() (bool, error) {
		for _, plane := range planes.List() {
			if err := supply(ctx, c, plane, secrets.List()); err != nil {
				return false, fmt.Errorf("supply the etcd Secrets of %s: %w", plane.Name, err)
			}
		}
		return false, nil
	})
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func supply(ctx context.Context, c client.Client, plane *controlplanev1.KubeadmControlPlane, existing []*corev1.Secret) error {
	cluster := plane.Labels[clusterv1.ClusterNameLabel]
	if cluster == "" || plane.DeletionTimestamp != nil || !slices.Contains(plane.Spec.KubeadmConfigSpec.ClusterConfiguration.Etcd.External.Endpoints, etcdEndpoint) {
		return nil
	}
	pair, err := etcdPair()
	if err != nil {
		return err
	}
	for name, data := range map[string]map[string][]byte{
		cluster + "-etcd":                  {corev1.TLSCertKey: pair[corev1.TLSCertKey]},
		cluster + "-apiserver-etcd-client": pair,
	} {
		if slices.ContainsFunc(existing, func(s *corev1.Secret) bool { return s.Namespace == plane.Namespace && s.Name == name }) {
			continue
		}
		secret := &corev1.Secret{Data: data, ObjectMeta: metav1.ObjectMeta{
			Namespace: plane.Namespace, Name: name, Labels: map[string]string{clusterv1.ClusterNameLabel: cluster},
			OwnerReferences: []metav1.OwnerReference{{APIVersion: controlplanev1.GroupVersion.String(), Kind: "KubeadmControlPlane", Name: plane.Name, UID: plane.UID}},
		}}
		err := c.Create(ctx, secret.DeepCopy())
		if client.IgnoreAlreadyExists(err) != nil && !apierrors.IsNotFound(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return err
		}
	}
	return nil
}
