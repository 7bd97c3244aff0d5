//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// viewRequest describes a request for the ClusterRole view.
func viewRequest(name, shoot string) *fleet.AccessRequest {
	request := harness.Named[fleet.AccessRequest](harness.Namespace, name)
	request.Spec = fleet.AccessRequestSpec{ShootRef: common.Reference{Name: shoot}, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "view"}}}
	return request
}

// grantAccess creates a request, and returns a copy of its kubeconfig in use.
func grantAccess(t *testing.T, f *harness.Fleet, request *fleet.AccessRequest) tokenHolder {
	t.Helper()
	harness.Check(t, f.Platform.Create(t.Context(), request))
	return holderOfRequest(t, f, request)
}

func holderOfRequest(t *testing.T, f *harness.Fleet, request *fleet.AccessRequest) tokenHolder {
	t.Helper()
	f.AwaitReady(t, request)
	return holderOfKubeconfig(t, storedKubeconfig(t, f, request.Namespace, request.Status.SecretRef.Name))
}

// tokenHolder is somebody who has copied a kubeconfig.
type tokenHolder struct {
	kubernetes.Interface
	token string
}

func holderOfKubeconfig(t *testing.T, kubeconfig []byte) tokenHolder {
	t.Helper()
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	harness.Check(t, err)
	config.QPS = -1
	clientset, err := kubernetes.NewForConfig(config)
	harness.Check(t, err)
	return tokenHolder{Interface: clientset, token: config.BearerToken}
}

// may asks the shoot about a right, written as "VERB RESOURCE[.GROUP] [NAMESPACE]".
func (h tokenHolder) may(t *testing.T, right string) (bool, error) {
	words := append(strings.Fields(right), "")
	resource, group, _ := strings.Cut(words[1], ".")
	review, err := h.AuthorizationV1().SelfSubjectAccessReviews().Create(t.Context(), &authorizationv1.SelfSubjectAccessReview{
		Spec: authorizationv1.SelfSubjectAccessReviewSpec{
			ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: words[0], Resource: resource, Group: group, Namespace: words[2]},
		},
	}, metav1.CreateOptions{})
	return err == nil && review.Status.Allowed, err
}

func (h tokenHolder) awaitRights(t *testing.T, rights map[string]bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		for right, want := range rights {
			if have, err := h.may(t, right); err != nil {
				return err
			} else if have != want {
				return fmt.Errorf("%q is allowed: %t, want %t", right, have, want)
			}
		}
		return nil
	})
}

func (h tokenHolder) listPods(t *testing.T) error {
	_, err := h.CoreV1().Pods("default").List(t.Context(), metav1.ListOptions{})
	return err
}

func (h tokenHolder) awaitWorks(t *testing.T) {
	t.Helper()
	harness.Eventually(t, func() error { return h.listPods(t) })
}

// awaitRefused accepts 403, since a server recognises a deleted account for some seconds.
func (h tokenHolder) awaitRefused(t *testing.T) {
	t.Helper()
	harness.Eventually(t, func() error {
		if err := h.listPods(t); !apierrors.IsForbidden(err) && !apierrors.IsUnauthorized(err) {
			return fmt.Errorf("the token is not refused (error: %w)", err)
		}
		return nil
	})
}

func (h tokenHolder) awaitUnknown(t *testing.T) {
	t.Helper()
	harness.Eventually(t, func() error {
		if err := h.listPods(t); !apierrors.IsUnauthorized(err) {
			return fmt.Errorf("the token is still recognised (error: %w)", err)
		}
		return nil
	})
}

func accountNameOf(request *fleet.AccessRequest) string {
	return strings.TrimPrefix(request.Status.Username, "system:serviceaccount:trellis-access:")
}
