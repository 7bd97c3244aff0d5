//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

// realBOSH names a folder like examples/bosh, filled in for a real Director. docs/bosh-directors.md has the steps.
const realBOSH = "TRELLIS_BOSH_EXAMPLES"

// directorAsHub asks the Director itself, so that the checks hold for a real one too.
func directorAsHub(t *testing.T, f *harness.Fleet, d *bosh.Director) *director.Client {
	t.Helper()
	secret := harness.Named[corev1.Secret](common.HubNamespace, d.Spec.UAAClientSecretRef.Name)
	harness.Check(t, f.Platform.Refresh(t, secret))
	endpoint, err := director.NewEndpoint(director.Config{URL: d.Spec.URL, CACert: d.Spec.CACert, UAAURL: d.Spec.UAAURL, UAACACert: d.Spec.UAACACert, Timeout: time.Minute}, nil)
	harness.Check(t, err)
	return endpoint.As(d.Spec.UAAClient, strings.TrimSpace(string(secret.Data[d.Spec.UAAClientSecretRef.Key])))
}

func inventoryOf(t *testing.T, hub *director.Client, team string) string {
	t.Helper()
	releases, releasesErr := hub.Archives(t.Context(), bosh.UploadRelease)
	stemcells, stemcellsErr := hub.Archives(t.Context(), bosh.UploadStemcell)
	configs, configsErr := hub.CloudConfigs(t.Context(), "")
	deployments, deploymentsErr := hub.DeploymentsOf(t.Context(), team)
	harness.Check(t, errors.Join(releasesErr, stemcellsErr, configsErr, deploymentsErr))
	return fmt.Sprint(releases, stemcells, configs, deployments)
}

func TestBOSHExample(t *testing.T) {
	t.Parallel()
	f, folder, patience := boshFleet(t, true), boshTenantExample, 2*time.Minute
	if dir := os.Getenv(realBOSH); dir != "" {
		folder, patience = filepath.Join(dir, "tenant"), time.Hour
		f.Platform.Kubectl(t, "apply", "-f", filepath.Join(dir, "operator")).Must(t)
	} else {
		f.Platform.Kubectl(t, "apply", "--dry-run=server", "-f", "../examples/bosh/operator").Must(t)
		newVMCloud(t, f, demo.Director).register(t)
	}
	registered := harness.Named[bosh.Director]("", demo.Director)
	harness.Eventually(t, func() error {
		f.AwaitReady(t, registered)
		return sameAs("whether it can compile", registered.Status.CanCompile, true)
	})
	n := newTenant(t, f, "zookeeper-example")
	f.Onboarding.Kubectl(t, "label", "namespace", n.namespace, "example.org/vms=true").Must(t)
	hub, team := directorAsHub(t, f, registered), manifest.TeamName(n.namespace)
	before := inventoryOf(t, hub, team)

	d := harness.Named[bosh.Deployment](n.namespace, "zookeeper")
	await := func(t *testing.T, what string, met func() bool) {
		t.Helper()
		if wait.PollUntilContextTimeout(t.Context(), 200*time.Millisecond, patience, true, func(context.Context) (bool, error) { return met(), nil }) != nil {
			t.Fatalf("%s has not come about:\n%s", what, n.kubectl(t, "", "get", "bosh", "-o", "wide"))
		}
	}
	awaitReady := func(t *testing.T) {
		t.Helper()
		await(t, "Ready", func() bool {
			return harness.Refresh(t, n, d) == nil && d.Status.IsTrue(common.ConditionReady, d.Generation)
		})
		instances, err := hub.Instances(t.Context(), d.Status.DeploymentName)
		harness.Check(t, errors.Join(err, sameAs("the Director's instances", len(instances), int(d.Spec.Replicas)), sameAs("those in status", len(d.Status.Instances), len(instances))))
	}

	harness.Step(t, "it goes from apply to Ready", func(t *testing.T) {
		harness.Eventually(t, func() error { return n.List(t.Context(), &bosh.TeamList{}, client.InNamespace(n.namespace)) })
		n.kubectl(t, "", "apply", "-f", folder).Must(t)
		awaitReady(t)
		harness.Contains(t, n.kubectl(t, "", "get", "bdeploy").Must(t).Stdout, "zookeeper", "Deployed")
		harness.Contains(t, fmt.Sprint(d.Status.Instances), " z1 [", " z2 [")
	})

	harness.Step(t, "it is updated", func(t *testing.T) {
		first := d.Status.Task.ID
		n.patch(t, harness.Named[bosh.Role](n.namespace, "zookeeper"), `{"spec": {"properties": {"max_client_connections": 90}}}`)
		await(t, "a second task", func() bool { return harness.Refresh(t, n, d) == nil && d.Status.Task.ID != first })
		n.patch(t, d, `{"spec": {"replicas": 5}}`)
		awaitReady(t)
		saved, _, err := hub.Manifest(t.Context(), d.Status.DeploymentName)
		harness.Check(t, err)
		harness.Contains(t, saved, "max_client_connections: 90", "persistent_disk: 10240")
	})

	harness.Step(t, "it is deleted, and leaves nothing", func(t *testing.T) {
		stored := &corev1.Secret{}
		harness.Check(t, f.Platform.Get(t.Context(), directors.MemberKey(n.namespace), stored))
		n.kubectl(t, "", "delete", "--wait=false", "-f", folder).Must(t)
		await(t, "the deletion", func() bool { return n.kubectl(t, "", "get", "bosh", "-o", "name").Must(t).Stdout == "" })
		harness.Check(t, sameAs("what the Director has", inventoryOf(t, hub, team), before))
		if _, err := hub.As(team, string(stored.Data["secret"])).LogIn(t.Context()); !errors.Is(err, director.ErrCredentials) {
			t.Errorf("logging in as the team gives %v", err)
		}
		f.Platform.AwaitGone(t, stored)
		f.Platform.Kubectl(t, "delete", "bdir,bcomp", "--all", "--timeout", "2m").Must(t)
		configs, err := hub.CloudConfigs(t.Context(), manifest.CompilationName)
		harness.Check(t, errors.Join(err, sameAs("the compilation configs", len(configs), 0)))
	})
}
