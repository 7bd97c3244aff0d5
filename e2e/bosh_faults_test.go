//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/requeue"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

// failOnce gives the next request of a method and path a fault.
func (c *vmCloud) failOnce(method, path string, fault standin.Fault) {
	var used atomic.Bool
	c.Intercept(func(r *http.Request) standin.Fault {
		if r.Method == method && r.URL.Path == path && !used.Swap(true) {
			return fault
		}
		return standin.Pass
	})
}

func TestBOSHFaults(t *testing.T) {
	t.Parallel()
	f := boshFleet(t, false)
	c, n := newVMCloud(t, f, demo.Director), newTenant(t, f, "team-a")
	c.Director.Spec.QueuedWarningAfter = &metav1.Duration{Duration: 2 * time.Second}
	d, role, deploys := n.applyZooKeeper(t, demo.Director), harness.Named[bosh.Role](n.namespace, "zookeeper"), 0
	change := func(t *testing.T) {
		deploys++
		n.patch(t, role, fmt.Sprintf(`{"spec": {"properties": {"max_client_connections": %d}}}`, deploys))
	}
	redeploy := func(t *testing.T) {
		deploys++
		n.annotate(t, d, bosh.AnnotationRedeploy, fmt.Sprint(deploys))
	}

	harness.Step(t, "a registration names what it lacks, and tenants wait for it", func(t *testing.T) {
		n.await(t, harness.Named[bosh.Team](n.namespace, "team"), "Denied")
		harness.Check(t, f.Platform.Create(t.Context(), c.Director))
		f.AwaitNotReady(t, c.Director, "SecretNotFound")
		c.SetAuthorities(c.AdminClient, "bosh.admin")
		c.Secret.StringData["secret"] = "wrong"
		harness.Check(t, f.Platform.Create(t.Context(), c.Secret))
		f.AwaitNotReady(t, c.Director, "BadCredentials")
		f.Platform.Edit(t, c.Secret, func() { c.Secret.Data["secret"] = []byte(c.AdminSecret + "\r\n") })
		harness.Contains(t, f.AwaitNotReady(t, c.Director, "MissingScope").Message, "has [bosh.admin]")
		c.failOnce(http.MethodPost, "/releases", standin.LoseResponse)
		c.failOnce(http.MethodPost, "/oauth/clients", standin.LoseResponse)
		c.FailNextTask("create stemcell", 100, "the download was cut")
		c.SetAuthorities(c.AdminClient, "bosh.admin", "clients.admin")
		n.await(t, d, "NoCompilation")
		harness.Check(t, sameAs("the uploads", fmt.Sprint(c.tasks("create release", nil), c.tasks("create stemcell", nil)), "[done] [error done]"))
	})

	harness.Step(t, "a second compilation block is not posted, and a Director is registered once", func(t *testing.T) {
		n.annotate(t, d, common.AnnotationPaused, "true")
		harness.Eventually(t, func() error {
			harness.Check(t, harness.Refresh(t, n, d))
			return sameAs("whether it is paused", d.Status.IsTrue(common.ConditionPaused, d.Generation), true)
		})
		c.PutConfig("default", "compilation: {workers: 1}", "")
		c.Compilation.Spec.CloudProperties = providerJSON(`{"spot": true}`)
		harness.Check(t, f.Platform.Create(t.Context(), c.Compilation))
		harness.Contains(t, f.AwaitNotReady(t, c.Compilation, "Conflict").Message, `"default"`)
		c.RemoveConfig("default")
		f.AwaitReady(t, c.Compilation)
		twin := demo.NewRegistration("twin", c.Server).Director
		twin.Spec.UAAClientSecretRef.Name = c.Secret.Name
		harness.Check(t, f.Platform.Create(t.Context(), twin))
		f.AwaitNotReady(t, twin, "Duplicate")
	})

	harness.Step(t, "a queued task is flagged with its age, a failed poll ends nothing, and a change waits for the task", func(t *testing.T) {
		dequeue, finish, began := c.HoldQueue(), c.HoldTasks(), time.Now().Truncate(time.Second)
		n.annotate(t, d, common.AnnotationPaused, "false")
		deploys++
		next := n.release(t, "next", "1.1.0", "zookeeper-1.1.0.tgz", "b")
		for _, queued := range []harness.Object{d, next} {
			message := n.await(t, queued, "QueuedTooLong")
			_, rest, _ := strings.Cut(message, "has been queued for ")
			text, _, _ := strings.Cut(rest, ":")
			if age, err := time.ParseDuration(text); err != nil || age < c.Director.Spec.QueuedWarningAfter.Duration || age > time.Since(began) {
				t.Errorf("%s after the queue was held, the message is %q", time.Since(began), message)
			}
		}
		dequeue()
		harness.Eventually(t, func() error {
			n.await(t, d, "Deploying")
			return sameAs("whether it has a stage", d.Status.Task.Stage != "", true)
		})
		stop := c.Intercept(func(r *http.Request) standin.Fault {
			if strings.HasPrefix(r.URL.Path, "/tasks") {
				return standin.BadGateway
			}
			return standin.Pass
		})
		change(t)
		if message := n.await(t, d, "DirectorUnavailable"); strings.Contains(message, "127.0.0.1") {
			t.Errorf("the tenant learns an address: %s", message)
		}
		stop()
		n.await(t, d, "Deploying")
		harness.Check(t, sameAs("the deploys", c.deploys(d), 1))
		finish()
		c.awaitSettled(t, n, d, deploys)
		n.remove(t, next)
	})

	harness.Step(t, "a lost answer doubles no task, and a lost request is sent again", func(t *testing.T) {
		for _, fault := range []standin.Fault{standin.LoseResponse, standin.BadGateway} {
			c.failOnce(http.MethodPost, "/deployments", fault)
			change(t)
			c.awaitSettled(t, n, d, deploys)
		}
	})

	harness.Step(t, "a held lock and a timeout are tried again", func(t *testing.T) {
		unlock := c.HoldLock(onDirector(d))
		change(t)
		n.awaitMessage(t, d, "Retrying", "lock:deployment:")
		unlock()
		n.await(t, d, "Deployed")
		deploys = c.deploys(d) + 1
		c.TimeOutNextTask("create deployment")
		change(t)
		c.awaitSettled(t, n, d, deploys)
	})

	harness.Step(t, "a change waits for an operator's task", func(t *testing.T) {
		admin, finish := directorAsHub(t, f, c.Director), c.HoldTasks()
		saved, _, err := admin.Manifest(t.Context(), onDirector(d))
		harness.Check(t, err)
		id, err := admin.Deploy(t.Context(), saved, "operator")
		harness.Check(t, err)
		deploys++
		posted := deploys
		change(t)
		n.awaitMessage(t, d, "Locked", fmt.Sprintf("task %d, create deployment", id))
		c.awaitRequests(t, "/tasks", 3)
		harness.Check(t, sameAs("the deploys", c.deploys(d), posted))
		finish()
		c.awaitSettled(t, n, d, deploys)
	})

	harness.Step(t, "a Role's change waits for no periodic check", func(t *testing.T) {
		often := c.Director.Spec.CheckInterval.Duration
		f.Platform.Edit(t, c.Director, func() { c.Director.Spec.CheckInterval.Duration = time.Hour })
		f.AwaitReady(t, c.Director)
		// The Director's edit wakes the Deployment too, and may carry the first change.
		for range 2 {
			change(t)
			changed := time.Now()
			harness.Eventually(t, func() error { return sameAs("the deploys", c.deploys(d), deploys) })
			if took := time.Since(changed); took > requeue.Stable.First/2 {
				t.Fatalf("the deploy came after %s, as late as the pass that every Ready object gets", took)
			}
			harness.Eventually(t, func() error {
				n.await(t, d, "Deployed")
				return sameAs("the task in status", d.Status.Task.ID, int64(c.Tasks()[len(c.Tasks())-1].ID))
			})
		}
		f.Platform.Edit(t, c.Director, func() { c.Director.Spec.CheckInterval.Duration = often })
		c.awaitSettled(t, n, d, deploys)
	})

	harness.Step(t, "a task that fails after it has saved the manifest is not Ready, and runs again only on request", func(t *testing.T) {
		c.FailNextPostDeploy()
		change(t)
		n.await(t, d, "DeployFailed")
		c.awaitRequests(t, "/instances", 2)
		harness.Check(t, errors.Join(sameAs("the state", d.Status.Task.State, "error"), sameAs("whether it has an error", d.Status.Task.Error != "", true), sameAs("the deploys", c.deploys(d), deploys)))
		ended := *d.Status.Task
		f.Platform.Kubectl(t, "patch", "bdeploy", d.Name, "-n", d.Namespace, "--subresource=status", "--type=merge", "-p", `{"status": {"task": null, "record": null}}`).Must(t)
		harness.Eventually(t, func() error {
			n.await(t, d, "DeployFailed")
			return sameAs("the task, after status was lost", fmt.Sprint(d.Status.Task), fmt.Sprint(&ended))
		})
		redeploy(t)
		c.awaitSettled(t, n, d, deploys)
	})

	harness.Step(t, "expired tokens, forgotten tasks, a replaced object and a restart deploy nothing, and an idle hub writes nothing", func(t *testing.T) {
		c.ExpireTokens()
		c.ForgetTasks()
		deploys = 0
		n.patch(t, d, `{"metadata": {"annotations": null}}`)
		f.Hub.Kill()
		f.Hub.Start(t)
		c.awaitRequests(t, "/instances", 3)
		written := len(f.Platform.HubWrites(t))
		c.awaitRequests(t, "/instances", 3)
		for _, write := range f.Platform.HubWrites(t)[written:] {
			harness.Check(t, sameAs("an idle write", write.Resource, "leases"))
		}
		n.await(t, d, "Deployed")
		harness.Check(t, sameAs("the tasks", len(c.Tasks()), 0))
	})

	harness.Step(t, "what vanishes is made again, and an operator's deploy is only reported", func(t *testing.T) {
		before, az := fmt.Sprint(c.Leftovers()), manifest.Name(manifest.KindAZ, n.namespace, "z1")
		c.Vanish("zookeeper", "1.0.0")
		c.RemoveConfig(az)
		c.RemoveConfig(manifest.CompilationName)
		c.RemoveClient(manifest.TeamName(n.namespace))
		harness.Eventually(t, func() error { return sameAs("what the Director has", fmt.Sprint(c.Leftovers()), before) })
		harness.Check(t, sameAs("the deploys", c.deploys(d), 0))
		stop := c.Intercept(func(r *http.Request) standin.Fault {
			if r.URL.Path == "/tasks" {
				return standin.BadGateway
			}
			return standin.Pass
		})
		c.RemoveDeployment(onDirector(d))
		n.await(t, d, "DirectorUnavailable")
		stop()
		deploys++
		c.awaitSettled(t, n, d, deploys)
		c.SetManifest(onDirector(d), "name: other")
		n.await(t, d, "ManifestChanged")
		redeploy(t)
		c.awaitSettled(t, n, d, deploys)
		c.PutConfig(az, "azs: []", "")
		n.await(t, harness.Named[bosh.AZ](n.namespace, "z1"), "ConfigTaken")
		c.RemoveConfig(az)
		n.await(t, harness.Named[bosh.AZ](n.namespace, "z1"), "Configured")
	})

	harness.Step(t, "another Director at the same address gets nothing", func(t *testing.T) {
		f.AwaitReady(t, c.Director)
		c.SetUUID("another")
		f.AwaitNotReady(t, c.Director, "IdentityChanged")
		change(t)
		n.await(t, d, "DirectorUnavailable")
		c.SetUUID(c.Director.Annotations[bosh.AnnotationDirectorUUID])
		c.awaitSettled(t, n, d, deploys)
	})

	harness.Step(t, "a team whose Secret is lost leaves nothing behind", func(t *testing.T) {
		before, lost := fmt.Sprint(c.Leftovers()), newTenant(t, f, "lost")
		doomed, team := lost.applyZooKeeper(t, demo.Director), harness.Named[bosh.Team](lost.namespace, "team")
		lost.await(t, doomed, "Deployed")
		f.Platform.Annotate(t, c.Director, common.AnnotationPaused, "true")
		lost.await(t, team, "DirectorUnavailable")
		key := directors.MemberKey(lost.namespace)
		harness.Check(t, f.Platform.Delete(t.Context(), harness.Named[corev1.Secret](key.Namespace, key.Name)))
		lost.kubectl(t, "", "delete", "--wait=false", "-f", boshTenantExample).Must(t)
		lost.await(t, doomed, "TeamNotReady")
		lost.awaitMessage(t, team, "DirectorUnavailable", "its deletion waits")
		f.Platform.Annotate(t, c.Director, common.AnnotationPaused, "false")
		harness.AwaitGone(t, lost, team)
		harness.Check(t, sameAs("what the Director has", fmt.Sprint(c.Leftovers()), before))
	})

	harness.Step(t, "a Director that hangs holds up no other, and can be abandoned", func(t *testing.T) {
		// No request to it ends while the test runs, and it has more objects than a controller has workers.
		f.Platform.Edit(t, c.Director, func() { c.Director.Spec.RequestTimeout.Duration = time.Hour })
		f.AwaitReady(t, c.Director)
		resume := c.Intercept(func(*http.Request) standin.Fault { return standin.Hang })
		for i := range 80 {
			harness.Check(t, n.Create(t.Context(), harness.Named[bosh.AZ](n.namespace, fmt.Sprint("more-", i))))
		}
		other, second := newVMCloud(t, f, "other").register(t), newTenant(t, f, "team-b")
		other.awaitSettled(t, second, second.applyZooKeeper(t, "other"), 1)
		n.await(t, d, "Deployed")

		c.Close()
		resume()
		f.AwaitNotReady(t, c.Director, "Unreachable")
		harness.Check(t, errors.Join(n.Delete(t.Context(), d), f.Platform.Delete(t.Context(), c.Director)))
		n.await(t, d, "DirectorUnavailable")
		f.Platform.Annotate(t, c.Director, fleet.AnnotationAbandon, "true")
		f.Platform.AwaitGone(t, c.Director)
		harness.AwaitGone(t, n, d)
		n.remove(t, harness.Named[bosh.Team](n.namespace, "team"), harness.Named[bosh.Release](n.namespace, "zookeeper-1.0.0"))
	})
}
