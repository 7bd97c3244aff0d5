package dashboard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// hostile is text that a cluster could put into any message.
const hostile = "<img src=x onerror=\"window.ran=true\"></td><script>window.ran=true</script> `<b>` \u202egnp.exe"

// shownHostile is that text on a page.
const shownHostile = "<img src=x onerror=\"window.ran=true\"></td><script>window.ran=true</script> <b> \ufffdgnp.exe"

// platform is a real API server with a cache, as a hub has. No controller runs: the tests write what those would.
var platform cluster.Cluster

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	var set *clusters.Set
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}, &set, startPlatform))
}

func startPlatform(ctx context.Context, set *clusters.Set) (err error) {
	config := set.Platform.Config()
	config.QPS = -1
	if platform, err = cluster.New(config, func(o *cluster.Options) { o.Scheme = scheme.New() }); err != nil {
		return err
	}
	direct, err := client.New(config, client.Options{Scheme: platform.GetScheme()})
	if err != nil {
		return err
	}
	if err := crds.Platform.Apply(ctx, direct, []string{"crossplane"}); err != nil {
		return err
	}
	if err := errors.Join(index.Setup(ctx, platform.GetCache()), seed(ctx)); err != nil {
		return err
	}
	go func() { _ = platform.Start(ctx) }() // The wait below reports a failure.
	if !platform.GetCache().WaitForCacheSync(ctx) {
		return errors.New("the cache has not synced")
	}
	return nil
}

// seed makes a fleet in which dns is rolled out, and web has passed its canary and waits for approval.
func seed(ctx context.Context) error {
	now := metav1.Now()
	web := newAddon("web", "2.0.0")
	web.registration.Spec.Rollout = &install.RolloutPolicy{Waves: []install.Wave{
		{Name: "canary", ShootSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"env": "dev"}}, Soak: &metav1.Duration{Duration: time.Minute}},
		{Name: "prod", Approval: install.ApprovalManual},
	}}
	web.registration.Status.Status = statusOf(state.Progressing, "AwaitingApproval", "wave prod waits for approval")
	web.registration.Status.Rollout = &install.RolloutProgress{Run: 2, Phase: install.PhaseProgressing, AwaitingApproval: "prod", Waves: []install.WaveProgress{
		{Name: "canary", Passed: true, Shoots: 1, Healthy: 1}, {Name: "prod", Shoots: 2, Away: 1},
	}}
	web.record.Spec = install.RolloutSpec{BadRevisions: []string{"web-bad"}, Runs: []install.Run{
		{Number: 1, Revision: "web-bad", Chart: chartOf("web", "1.9.0"), Trigger: install.TriggerRevision, Phase: install.PhaseRolledBack, StartedAt: now,
			Failure: &install.ShootFailure{Shoot: "default/dev-1", Reason: "Unhealthy", Message: hostile}},
		{Number: 2, Revision: "web-2.0.0", Chart: chartOf("web", "2.0.0"), Trigger: install.TriggerRevision, Phase: install.PhaseProgressing, StartedAt: now},
	}}
	dns := newAddon("dns", "1.4.2")
	dns.registration.Status.Removals = &install.HeldRemovals{Count: 1, Token: "0123456789abcdef"}
	unwanted := newRelease("dns", "dev-1", "1.4.2")
	unwanted.Spec.Removal = &install.Removal{Because: hostile, Since: metav1.NowMicro(), Token: "fedcba9876543210"}
	failed := newRelease("dns", "prod-2", "1.4.2")
	failed.Status.Status = statusOf(state.Failed, "Unhealthy", hostile)
	away := newShoot("prod-10", "prod")
	away.Status.Status = statusOf(state.Progressing, "Unreachable", hostile)
	access := &fleet.AccessRequest{ObjectMeta: named("ci"), Spec: fleet.AccessRequestSpec{
		ShootRef: common.Reference{Name: "prod-2"}, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "edit", Namespace: "shop"}},
	}}
	access.Status.Status, access.Status.ExpiresAt = statusOf(state.Ready, "Granted", ""), new(metav1.Date(2099, 1, 2, 3, 4, 0, 0, time.UTC))
	access.Status.Audit.Requester, access.Status.Audit.Since = common.Requester{Name: "<i>pipeline</i>", Verified: true}, &now
	return create(ctx,
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}},
		newShoot("dev-1", "dev"), newShoot("prod-2", "prod"), away, access,
		web.registration, web.deployment, web.record, dns.registration, dns.deployment, dns.record,
		newRelease("web", "dev-1", "2.0.0"), newRelease("web", "prod-2", "1.8.0"), newRelease("web", "prod-10", "1.8.0"), unwanted, failed,
		newEventOn("ControllerInstallation", failed.Name, "DriftDetected", hostile), newEventOn("Shoot", "prod-2", "Connected", "it answers"),
		newEventOn("Shoot", "dev-1", "Connected", "another shoot answers"),
	)
}

// create also writes the status, which a creation drops.
func create(ctx context.Context, objects ...client.Object) error {
	for _, object := range objects {
		whole := object.DeepCopyObject().(client.Object)
		err := platform.GetClient().Create(ctx, object)
		if _, hasStatus := object.(state.Object); hasStatus && err == nil {
			whole.SetResourceVersion(object.GetResourceVersion())
			err = platform.GetClient().Status().Update(ctx, whole)
		}
		if err != nil {
			return fmt.Errorf("%T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}

// add creates objects for one test, and waits until the cache has lost them again before the next.
func add(t *testing.T, objects ...client.Object) {
	t.Helper()
	check(t, create(t.Context(), objects...))
	t.Cleanup(func() {
		for _, object := range objects {
			check(t, client.IgnoreNotFound(platform.GetClient().Delete(context.Background(), object)))
			sandboxtest.Eventually(t, func() error {
				err := platform.GetCache().Get(context.Background(), client.ObjectKeyFromObject(object), object)
				if err == nil {
					return fmt.Errorf("%s is still cached", object.GetName())
				}
				return client.IgnoreNotFound(err)
			})
		}
	})
}

// setStatus takes an object that has been created.
func setStatus(t testing.TB, object state.Object, status common.Status) {
	t.Helper()
	stored := object.(client.Object)
	check(t, platform.GetAPIReader().Get(t.Context(), client.ObjectKeyFromObject(stored), stored))
	*object.CommonStatus() = status
	check(t, platform.GetClient().Status().Update(t.Context(), stored))
}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func statusOf(s state.State, reason, message string) common.Status {
	condition := func(conditionType string, isTrue bool) metav1.Condition {
		status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[isTrue]
		return metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message, ObservedGeneration: 1, LastTransitionTime: metav1.Now()}
	}
	return common.Status{ObservedGeneration: 1, Conditions: []metav1.Condition{
		condition(common.ConditionReady, s == state.Ready), condition(common.ConditionStalled, s == state.Failed),
	}}
}

func newShoot(name, env string) *fleet.Shoot {
	shoot := &fleet.Shoot{ObjectMeta: named(name), Spec: fleet.ShootSpec{Connection: fleet.Connection{Spoke: &fleet.SpokeConnection{}}}}
	shoot.Labels = map[string]string{"env": env}
	shoot.Status = fleet.ShootStatus{Status: statusOf(state.Ready, "Connected", ""), KubernetesVersion: "v1.34.3"}
	return shoot
}

func chartOf(name, version string) install.Chart {
	return install.Chart{Name: name, Version: version, Digest: fmt.Sprintf("sha256:%064d", 0)}
}

type addon struct {
	registration *install.ControllerRegistration
	deployment   *install.ControllerDeployment
	record       *install.Rollout
}

func newAddon(name, version string) addon {
	meta, chart, revision := metav1.ObjectMeta{Name: name}, chartOf(name, version), &common.Reference{Name: name + "-" + version}
	a := addon{&install.ControllerRegistration{ObjectMeta: meta}, &install.ControllerDeployment{ObjectMeta: meta}, &install.Rollout{ObjectMeta: meta}}
	a.registration.Spec.Deployment.DeploymentRef.Name, a.registration.Spec.Deployment.Policy = name, install.PolicyAlways
	a.registration.Status = install.ControllerRegistrationStatus{
		Status: statusOf(state.Ready, "RolledOut", ""), RevisionRef: revision, Rollout: &install.RolloutProgress{Run: 1, Phase: install.PhaseComplete},
	}
	a.deployment.Spec.Helm.Chart.Digest = chart.Digest
	a.deployment.Status = install.ControllerDeploymentStatus{Status: statusOf(state.Ready, "RevisionReady", ""), RevisionRef: revision, Chart: &chart}
	return a
}

func newRelease(name, shoot, version string) *install.ControllerInstallation {
	release := &install.ControllerInstallation{ObjectMeta: named(shoot + "-" + name), Spec: install.ControllerInstallationSpec{
		ShootRef: common.Reference{Name: shoot}, Release: install.Release{Namespace: name, Name: name},
		Source:      install.Source{Kind: install.KindControllerRegistration, Name: name},
		RevisionRef: &common.Reference{Name: name + "-" + version}, InputsDigest: fmt.Sprintf("%032d", 0), Reasons: []install.Reason{{Cause: "Always"}},
	}}
	release.Labels = map[string]string{install.LabelSource: name}
	release.Status.Status, release.Status.Wanted = statusOf(state.Ready, "Ready", ""), new(chartOf(name, version))
	release.Status.Running = &install.RunningRelease{Name: name, Version: version, HelmRevision: 1}
	return release
}

func newEventOn(kind, name, reason, message string) *corev1.Event {
	return &corev1.Event{
		ObjectMeta: named(name + ".event"), Reason: reason, Message: message, Type: corev1.EventTypeWarning, LastTimestamp: metav1.Now(),
		InvolvedObject: corev1.ObjectReference{APIVersion: fleet.GroupVersion.String(), Kind: kind, Namespace: "default", Name: name},
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
