//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

const boshTenantExample = "../examples/bosh/tenant"

func boshFleet(t *testing.T, onboarding bool) *harness.Fleet {
	t.Helper()
	return harness.Private(t, harness.Options{Onboarding: onboarding, HubValues: []string{"enable={bosh}"}})
}

// vmCloud is a stand-in Director, and its registration with a fleet.
type vmCloud struct {
	*standin.Server
	demo.Registration
	fleet *harness.Fleet
}

// newVMCloud leaves the registration's objects to be created. Its Director is checked often.
func newVMCloud(t *testing.T, f *harness.Fleet, name string) *vmCloud {
	t.Helper()
	server, err := standin.Start(standin.Options{Step: 10 * time.Millisecond})
	harness.Check(t, err)
	t.Cleanup(server.Close)
	demo.PublishArchives(server)
	c := &vmCloud{server, demo.NewRegistration(name, server), f}
	c.Director.Spec.CheckInterval = &metav1.Duration{Duration: 500 * time.Millisecond}
	c.Director.Spec.RequestTimeout = &metav1.Duration{Duration: 3 * time.Second}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the tasks of %s: %+v", name, server.Tasks())
		}
	})
	return c
}

func (c *vmCloud) register(t *testing.T) *vmCloud {
	t.Helper()
	platform := c.fleet.Platform
	harness.Check(t, errors.Join(platform.Create(t.Context(), c.Secret), platform.Create(t.Context(), c.Director), platform.Create(t.Context(), c.Compilation)))
	c.fleet.AwaitReady(t, c.Compilation)
	return c
}

// tasks lists the states of those that have a description, and are a deployment's if that is not nil.
func (c *vmCloud) tasks(description string, d *bosh.Deployment) (states []string) {
	for _, task := range c.Tasks() {
		if strings.HasPrefix(task.Description, description) && (d == nil || task.Deployment == onDirector(d)) {
			states = append(states, task.State)
		}
	}
	return states
}

func (c *vmCloud) deploys(d *bosh.Deployment) int { return len(c.tasks("create deployment", d)) }

func onDirector(d *bosh.Deployment) string {
	return manifest.Name(manifest.KindDeployment, d.Namespace, d.Name)
}

func (c *vmCloud) deployed(d *bosh.Deployment) standin.Deployment {
	all := c.Deployments()
	if i := slices.IndexFunc(all, func(one standin.Deployment) bool { return one.Name == onDirector(d) }); i >= 0 {
		return all[i]
	}
	return standin.Deployment{}
}

// awaitRequests returns once the Director has had that many more whose path has a part, which shows that the hub has looked again.
func (c *vmCloud) awaitRequests(t *testing.T, part string, count int) {
	t.Helper()
	seen := make(chan struct{}, count)
	defer c.Intercept(func(r *http.Request) standin.Fault {
		if strings.Contains(r.URL.Path, part) {
			select {
			case seen <- struct{}{}:
			default:
			}
		}
		return standin.Pass
	})()
	harness.Eventually(t, func() error { return sameAs("the requests for "+part, len(seen), count) })
}

// awaitSettled waits until a Deployment is Ready after exactly that many deploys, and stays so when the hub looks again.
func (c *vmCloud) awaitSettled(t *testing.T, n tenant, d *bosh.Deployment, deploys int) {
	t.Helper()
	harness.Eventually(t, func() error {
		if have := c.tasks("create deployment", d); len(have) < deploys || have[len(have)-1] != "done" {
			err := harness.Refresh(t, n, d)
			return errors.Join(err, fmt.Errorf("the deploys are %v, and should be %d; %+v", have, deploys, d.Status.Conditions))
		}
		return nil
	})
	c.awaitRequests(t, onDirector(d)+"/instances", 2)
	n.await(t, d, "Deployed")
	harness.Check(t, sameAs("the deploys", c.deploys(d), deploys))
}

// applyZooKeeper returns the example's Deployment, with its Team on a Director.
func (n tenant) applyZooKeeper(t *testing.T, director string) *bosh.Deployment {
	t.Helper()
	team := harness.Named[bosh.Team](n.namespace, "team")
	team.Spec.Director = director
	harness.Eventually(t, func() error { return client.IgnoreAlreadyExists(n.Create(t.Context(), team)) })
	n.kubectl(t, "", "apply", "-f", boshTenantExample+"/archives.yaml", "-f", boshTenantExample+"/cloud.yaml", "-f", boshTenantExample+"/zookeeper.yaml").Must(t)
	return harness.Named[bosh.Deployment](n.namespace, "zookeeper")
}

func (n tenant) applyBOSH(t *testing.T, kind, name, spec string) harness.Result {
	t.Helper()
	return n.kubectl(t, fmt.Sprintf("apiVersion: bosh.trellis.dev/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}", kind, name, spec), "apply", "-f", "-")
}

func (n tenant) release(t *testing.T, name, version, file, digit string) *bosh.Release {
	t.Helper()
	r := harness.Named[bosh.Release](n.namespace, name)
	r.Spec = bosh.ReleaseSpec{ReleaseName: "zookeeper", Archive: bosh.Archive{Version: version, URL: demo.Downloads + file, SHA1: strings.Repeat(digit, 40)}}
	harness.Check(t, n.Create(t.Context(), r))
	return r
}

func (n tenant) patch(t *testing.T, object client.Object, patch string) {
	t.Helper()
	harness.Check(t, n.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (n tenant) annotate(t *testing.T, object client.Object, key, value string) {
	t.Helper()
	n.patch(t, object, fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, key, value))
}

// awaitMessage waits for a part of Ready's message.
func (n tenant) awaitMessage(t *testing.T, object harness.Object, reason, part string) {
	t.Helper()
	harness.Eventually(t, func() error {
		message := n.await(t, object, reason)
		return sameAs(fmt.Sprintf("whether %q is in %q", part, message), strings.Contains(message, part), true)
	})
}

func deleteNamespace(t *testing.T, f *harness.Fleet, n tenant) {
	t.Helper()
	harness.Check(t, onboardingOf(f).Delete(t.Context(), harness.Named[corev1.Namespace]("", n.namespace)))
}
