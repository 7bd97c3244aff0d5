package crossplane_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/crossplane"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// Resources are written as kubectl takes them: plural.version.group.
const (
	providers         = "providers.v1.pkg.crossplane.io"
	providerRevisions = "providerrevisions.v1.pkg.crossplane.io"
	functions         = "functions.v1.pkg.crossplane.io"
	configurations    = "configurations.v1.pkg.crossplane.io"
	runtimeConfigs    = "deploymentruntimeconfigs.v1beta1.pkg.crossplane.io"
	crds              = "customresourcedefinitions.v1.apiextensions.k8s.io"
	widgets           = "widgets.v1alpha1.nop.sim.crossplane.io"
)

// object has what the test reads of packages and revisions.
type object struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		DesiredState string `json:"desiredState"`
		Revision     int    `json:"revision"`
	} `json:"spec"`
	Status struct {
		Conditions        []metav1.Condition       `json:"conditions"`
		CurrentIdentifier string                   `json:"currentIdentifier"`
		CurrentRevision   string                   `json:"currentRevision"`
		ObjectRefs        []corev1.ObjectReference `json:"objectRefs"`
	} `json:"status"`
}

func (o object) conditions() string {
	var all []string
	for _, c := range o.Status.Conditions {
		all = append(all, c.Type+"="+string(c.Status))
	}
	return strings.Join(all, " ")
}

func (o object) refs() string {
	var all []string
	for _, ref := range o.Status.ObjectRefs {
		all = append(all, ref.Kind+"/"+ref.Name)
	}
	return strings.Join(all, " ")
}

type shoot struct {
	*testing.T
	cluster *clusters.Cluster
	clients kubernetes.Interface
	dynamic dynamic.Interface
}

func newShoot(t *testing.T, cluster *clusters.Cluster) shoot {
	return shoot{t, cluster, kubernetes.NewForConfigOrDie(cluster.Config()), dynamic.NewForConfigOrDie(cluster.Config())}
}

func (s shoot) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shoot) equal(what, got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func (s shoot) helm(args ...string) {
	s.Helper()
	args = append(args, "--namespace", crossplane.Namespace, "--kubeconfig", s.cluster.KubeconfigPath)
	if output, err := exec.CommandContext(s.Context(), sandboxtest.Helm(s), args...).CombinedOutput(); err != nil {
		s.Fatalf("helm %v: %v\n%s", args, err, output)
	}
}

func (s shoot) install(version string, flags ...string) {
	s.Helper()
	dir := s.TempDir()
	s.check(os.Mkdir(filepath.Join(dir, "templates"), 0o700))
	for name, text := range crossplane.Chart(version) {
		s.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	s.helm(append([]string{"upgrade", "--install", "--create-namespace", "crossplane", dir}, flags...)...)
}

func (s shoot) resource(name string) dynamic.ResourceInterface {
	resource, _ := schema.ParseResourceArg(name)
	return s.dynamic.Resource(*resource)
}

func (s shoot) apply(resource, kind, name, spec string) error {
	gvr, _ := schema.ParseResourceArg(resource)
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", gvr.GroupVersion(), kind, name, spec))
	if err != nil {
		return err
	}
	_, err = s.resource(resource).Patch(s.Context(), name, types.ApplyPatchType, data, metav1.PatchOptions{FieldManager: "test"})
	return err
}

func (s shoot) patch(resource, name, body string) {
	s.Helper()
	_, err := s.resource(resource).Patch(s.Context(), name, types.MergePatchType, []byte(body), metav1.PatchOptions{})
	s.check(err)
}

func (s shoot) remove(resource, name string) {
	s.Helper()
	s.check(s.resource(resource).Delete(s.Context(), name, metav1.DeleteOptions{}))
}

// await returns the object once it exists and passes all the checks.
func (s shoot) await(resource, name string, checks ...func(object) bool) (found object) {
	s.Helper()
	sandboxtest.Eventually(s, func() (err error) {
		var live *unstructured.Unstructured
		if live, err = s.resource(resource).Get(s.Context(), name, metav1.GetOptions{}); err != nil {
			return err
		}
		found = object{}
		s.check(runtime.DefaultUnstructuredConverter.FromUnstructured(live.Object, &found))
		for _, check := range checks {
			if !check(found) {
				return fmt.Errorf("%s %s has %+v %+v", resource, name, found.Spec, found.Status)
			}
		}
		return nil
	})
	return found
}

func (s shoot) awaitPackage(resource, name, identifier, conditions string) object {
	s.Helper()
	return s.await(resource, name, func(o object) bool { return o.Status.CurrentIdentifier == identifier && o.conditions() == conditions })
}

func (s shoot) awaitGone(resource, name string) {
	s.Helper()
	sandboxtest.Eventually(s, func() error {
		if _, err := s.resource(resource).Get(s.Context(), name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
			return errors.Join(fmt.Errorf("%s %s is not gone", resource, name), err)
		}
		return nil
	})
}

func (s shoot) rootCA() string {
	s.Helper()
	secret, err := s.clients.CoreV1().Secrets(crossplane.Namespace).Get(s.Context(), "crossplane-root-ca", metav1.GetOptions{})
	s.check(err)
	return string(secret.Data[corev1.TLSCertKey])
}
