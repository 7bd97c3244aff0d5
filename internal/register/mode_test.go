package register

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/rootaccount"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// may takes a right as "VERB RESOURCE[/SUBRESOURCE]". A token that the cluster no longer knows may nothing.
func may(t *testing.T, kubeconfig []byte, right string) bool {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	check(t, err)
	c, err := client.New(config, client.Options{Mapper: platform.RESTMapper()})
	check(t, err)
	var on authorizationv1.ResourceAttributes
	on.Verb, on.Resource, _ = strings.Cut(right, " ")
	on.Resource, on.Subresource, _ = strings.Cut(on.Resource, "/")
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &on}}
	if err := c.Create(t.Context(), review); !apierrors.IsUnauthorized(err) {
		check(t, err)
	}
	return review.Status.Allowed
}

func TestReadOnlyAndBack(t *testing.T) {
	req := Request{Shoot: key("modes"), From: load(t, set.Shoots[0].KubeconfigPath), ReadOnly: true}
	shoot, reader := register(t, req)
	if !shoot.IsReadOnly() {
		t.Error("the Shoot is managed")
	}
	for right, want := range map[string]bool{
		"get secrets": true, "list configmaps": true, "watch namespaces": true,
		"create configmaps": false, "patch secrets": false, "delete pods": false, "impersonate users": false,
		"create serviceaccounts/token": false, "get pods/exec": false, "get nodes/proxy": false,
	} {
		if may(t, reader, right) != want {
			t.Errorf("%s: want %t", right, want)
		}
	}

	req.ReadOnly = false
	shoot, root := register(t, req)
	if shoot.IsReadOnly() || !may(t, root, "delete pods") || may(t, reader, "delete pods") {
		t.Errorf("the mode is %s; only the new token should be able to write", shoot.Spec.Mode)
	}
	sandboxtest.Eventually(t, func() error {
		if may(t, reader, "get secrets") {
			return fmt.Errorf("the reader of %s still reads", shoot.Name)
		}
		return nil
	})

	cluster, err := client.New(set.Shoots[0].Config(), client.Options{})
	check(t, err)
	granted := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: rootaccount.Namespace, Name: "granted", Labels: registry.OwnerLabels(req.Shoot)}}
	check(t, cluster.Create(t.Context(), granted))
	req.ReadOnly = true
	before := writes(t)
	if _, err := Register(t.Context(), platform, req); !errors.Is(err, ErrDemotion) || writes(t) != before {
		t.Fatalf("a demotion that is not accepted gives %v, after %d writes", err, writes(t)-before)
	}
	req.AcceptDemotion = true
	shoot, reader = register(t, req)
	if !shoot.IsReadOnly() || !may(t, reader, "get secrets") || may(t, root, "delete pods") {
		t.Errorf("the mode is %s; only the new token should work", shoot.Spec.Mode)
	}
	if err := cluster.Get(t.Context(), client.ObjectKeyFromObject(granted), granted); !apierrors.IsNotFound(err) {
		t.Errorf("an account that the hub has granted is left: %v", err)
	}
}
