package kubeadm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// CheckCA fails unless the plan is for the cluster with this CA.
func (p *Plan) CheckCA(certPEM []byte) error {
	pinned := p.CAHashes
	if p.Init() {
		pinned = []string{hashCA(p.CACert)}
	}
	if !slices.Contains(pinned, hashCA(certPEM)) {
		return fmt.Errorf("the cluster at %s:%d has another CA; give each cluster its own port", loopback, p.Port)
	}
	return nil
}

// hashCA returns the form in which kubeadm pins a CA, or nothing for a bad one.
func hashCA(certPEM []byte) string {
	certificates, err := cert.ParseCertsPEM(certPEM)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(certificates[0].RawSubjectPublicKeyInfo))
}

// Run does what `kubeadm init` or `kubeadm join` does at a host's first boot, as far as Cluster API can tell.
func (p *Plan) Run(ctx context.Context, cluster *rest.Config) error {
	clients, err := kubernetes.NewForConfig(cluster)
	if err != nil {
		return err
	}
	if p.Init() {
		config := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kubeadm-config"}, Data: map[string]string{"ClusterConfiguration": p.ClusterConfiguration}}
		_, err := clients.CoreV1().ConfigMaps(metav1.NamespaceSystem).Create(ctx, config, metav1.CreateOptions{})
		return client.IgnoreAlreadyExists(err)
	}
	id, secret, _ := strings.Cut(p.Token, ".")
	known, err := clients.CoreV1().Secrets(metav1.NamespaceSystem).Get(ctx, "bootstrap-token-"+id, metav1.GetOptions{})
	if apierrors.IsNotFound(err) || err == nil && string(known.Data["token-secret"]) != secret {
		return fmt.Errorf("the cluster at %s:%d does not know the bootstrap token", loopback, p.Port)
	}
	return err
}
