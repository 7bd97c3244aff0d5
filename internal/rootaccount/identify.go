package rootaccount

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
)

// Identify returns a cluster's identity: the UID of kube-system.
func Identify(ctx context.Context, config *rest.Config) (string, error) {
	config = rest.CopyConfig(config)
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return "", err
	}
	namespace, err := core.Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return "", fmt.Errorf("reading the namespace kube-system: %w", err)
	}
	return string(namespace.UID), nil
}
