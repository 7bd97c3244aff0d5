package compat

import (
	"context"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/revisions"
)

// hub has the libraries with which the controllers get from a deployment to a release, with nothing in their caches.
type hub struct {
	t        *testing.T
	objects  []client.Object
	builder  revisions.Builder
	resolver *inputs.Resolver
	shoot    *release.Shoot
}

// restoreHub fills the platform, and empties it when the test ends.
func restoreHub(t *testing.T, stored []*unstructured.Unstructured) *hub {
	h := &hub{t: t}
	t.Cleanup(func() {
		for _, namespace := range []string{common.HubNamespace, corev1.NamespaceDefault} {
			must(t, admin.DeleteAllOf(context.WithoutCancel(t.Context()), &corev1.Secret{}, client.InNamespace(namespace)))
			must(t, admin.DeleteAllOf(context.WithoutCancel(t.Context()), &corev1.ConfigMap{}, client.InNamespace(namespace)))
		}
	})
	for _, live := range Restore(t, admin, stored...) {
		object, err := Decode(live)
		must(t, err)
		h.objects = append(h.objects, object)
	}

	watched, err := cache.New(servers.Platform.Config(), cache.Options{Scheme: kinds, Mapper: admin.RESTMapper()})
	must(t, err)
	reader, err := referenced.NewReader(t.Context(), watched, admin)
	must(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		if err := watched.Start(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	watched.WaitForCacheSync(t.Context())

	h.builder = revisions.Builder{Client: admin, Live: admin, Charts: chartstore.New(admin, common.HubNamespace), Referenced: reader}
	h.resolver = inputs.NewResolver(reader)
	h.shoot, err = release.NewEngine(1).Shoot(servers.Platform.Config())
	must(t, err)
	return h
}

func byName[T client.Object](objects []client.Object) map[string]T {
	found := map[string]T{}
	for _, object := range objects {
		if typed, is := object.(T); is {
			found[object.GetName()] = typed
		}
	}
	return found
}

// wish is what the hub wants of a deployment on the one shoot.
type wish struct {
	revision     *install.DeploymentRevision
	installation *install.ControllerInstallation
	content      release.Content
}

// wish returns why it has none, if so.
func (h *hub) wish(deployment *install.ControllerDeployment) (w wish, obstacle string) {
	revision, outcome := h.builder.Build(h.t.Context(), deployment)
	if !outcome.IsDone() {
		return w, outcome.Reason + ": " + outcome.Message
	}
	shoot := byName[*fleet.Shoot](h.objects)["eu-1"]
	resolved, err := h.resolver.Resolve(h.t.Context(), revision, shoot, "dns")
	must(h.t, err)
	chart, err := h.builder.Charts.Load(h.t.Context(), resolved.Chart.Digest)
	must(h.t, err)

	slot := demand.ReleaseOf(deployment.Name, revision.Spec.Helm.HelmSettings)
	installation := &install.ControllerInstallation{Spec: install.ControllerInstallationSpec{Release: slot, InputsDigest: resolved.Digest}}
	installation.Namespace, installation.Name = shoot.Namespace, demand.InstallationName(shoot.Name, slot)
	content := release.Content{Chart: chart, Values: resolved.Values, Patches: resolved.Patches, Digest: release.ContentDigest(resolved.Chart.Digest, resolved.Digest)}
	return wish{revision, installation, content}, ""
}

func (h *hub) history(w wish) release.History {
	history, err := h.shoot.History(h.t.Context(), w.installation.Spec.Release)
	must(h.t, err)
	return history
}

func (h *hub) deploy(w wish) {
	_, err := h.shoot.Deploy(h.t.Context(), release.SlotOf(w.installation), h.history(w), w.content)
	must(h.t, err)
}

// web is the wish for the deployment whose release is in a snapshot.
func (h *hub) web() wish {
	w, obstacle := h.wish(byName[*install.ControllerDeployment](h.objects)["web"])
	if obstacle != "" {
		h.t.Fatal(obstacle)
	}
	return w
}
