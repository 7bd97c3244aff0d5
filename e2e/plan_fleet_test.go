//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// planManifests returns what `trellis install` would write, as YAML, with more in the two specs.
func (a *addon) planManifests(chart, deployment, registration string) string {
	a.t.Helper()
	printed := a.submit(chart, "--dry-run=client", "-o", "yaml").Must(a.t).Stdout
	documents := strings.Split(printed, "\n---\n")
	for i, more := range []string{deployment, registration} {
		if document := &documents[len(documents)-2+i]; more != "" {
			*document = strings.Replace(*document, "\nspec:\n", "\nspec:\n  "+more+"\n", 1)
		}
	}
	return strings.Join(documents, "\n---\n") + "\n---\n"
}

func TestPlanGroupsShootsAndNamesWaves(t *testing.T) {
	a := sharedAddon(t, "foretell-groups")
	a.selector = "name in (shoot-1,shoot-2,shoot-3)"
	chart := a.chart("1.0.0", nil)
	a.install(chart, "--max-unavailable", "100%")

	result := a.planJSON(1, a.planArgs(a.chart("2.0.0", chartTree{"templates/workload.yaml": workloadTemplate}), "--set", "message=${shoot.name} in ${shoot.labels.env}")...)
	wantPlanOutline(t, result, "foretell-groups Upgrade Planned 1[shoot-1 shoot-2]", "foretell-groups Upgrade Planned 1[shoot-3]")
	_, diff := plannedObject(t, result, "ConfigMap", a.name)
	if harness.Contains(t, diff, "+  message: ${shoot.name} in prod"); len(result.Diffs) != 4 {
		t.Errorf("want the Deployment and the Service once, and two ConfigMaps: %v", result.Diffs)
	}

	waves := a.planManifests(a.chart("3.0.0", nil), "", "rollout: {waves: [{name: dev, shootSelector: {matchLabels: {env: dev}}}, {name: prod}]}")
	wantPlanOutline(t, a.planJSON(1, "--filename", harness.WriteFile(t, "waves.yaml", waves)), "foretell-groups Upgrade Planned 1dev[shoot-3] 2prod[shoot-1 shoot-2]")

	for budget, want := range map[int]string{1: "Planned held", 2: "Planned"} {
		a.selector = "name=shoot-1"
		narrowed := a.planManifests(chart, "", fmt.Sprintf("removal: {budgetPerHour: %d}", budget))
		wantPlanOutline(t, a.planJSON(1, "--filename", harness.WriteFile(t, "budget.yaml", narrowed)), "foretell-groups Remove "+want+" 0[shoot-2 shoot-3]")
	}
}

func TestPlanRefusesBadInput(t *testing.T) {
	a := sharedAddon(t, "foretell-input")
	registration := "{apiVersion: install.trellis.dev/v1alpha1, kind: ControllerRegistration, metadata: {name: foretell-input}, spec: {deployment: {deploymentRef: {name: foretell-none}%s}}}"
	for manifest, want := range map[string]string{
		fmt.Sprintf(registration, ", selector: {}"):                                  "unknown field",
		fmt.Sprintf(registration, ", policy: Sometimes"):                             "Unsupported value",
		fmt.Sprintf(registration, ""):                                                "there is no ControllerDeployment foretell-none",
		"{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: x}}": "not registered",
		"replicas: 3": "not a Kubernetes object",
	} {
		harness.Contains(t, a.planned(2, "--filename", harness.WriteFile(t, "bad.yaml", manifest)).Stderr, "Error: ", want)
	}
	harness.Contains(t, a.planned(2).Stderr, "missing NAME and CHART")
	harness.Contains(t, a.planned(2, "--bogus").Stderr, "unknown flag")
	harness.Contains(t, a.planned(2, "--filename", "x", "--set", "a=b").Stderr, "cannot go with --filename")
}

func TestPlanOnAFleetOfItsOwn(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2})
	a := addonOn(t, f, "app")
	a.selector = "region=eu"
	peek := chartTree{"templates/peek.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: peek}, data: {saw: {{ dig "metadata" "name" "nothing" (lookup "v1" "Namespace" "" "kube-system") }} }}`}

	harness.Step(t, "a shoot without accounts gets none, and a narrowed chart sees nothing", func(t *testing.T) {
		a.t = t
		earlier := len(a.shoot.HubWrites(t))
		_, diff := plannedObject(t, a.planJSON(1, a.planArgs(a.chart("1.0.0", peek))...), "ConfigMap", "peek")
		harness.Contains(t, diff, "saw: kube-system")
		narrowed := a.planJSON(1, "--filename", harness.WriteFile(t, "rights.yaml", a.planManifests(a.chart("1.0.0", peek), "rights: {}", "")))
		object, diff := plannedObject(t, narrowed, "ConfigMap", "peek")
		harness.Contains(t, diff+object.Unverified, "saw: nothing", "does not exist yet")
		for _, write := range a.shoot.HubWrites(t)[earlier:] {
			if !write.DryRun {
				t.Errorf("the plan wrote: %s", write)
			}
		}
	})

	harness.Step(t, "a narrowed chart is dry-run as its own account", func(t *testing.T) {
		a.t = t
		const rights = "rights: {permissions: [{namespace: app, rules: [{apiGroups: [''], resources: [configmaps], verbs: ['*']}]}]}"
		f.Apply(t, a.planManifests(a.chart("1.0.0", nil), rights, ""))
		a.awaitRollout()
		greedy := harness.WriteFile(t, "greedy.yaml", a.planManifests(a.chart("2.0.0", peek), rights, ""))
		harness.Contains(t, a.planned(2, "--filename", greedy).Stdout, "would fail", "forbidden")
	})

	harness.Step(t, "dependents follow their dependencies", func(t *testing.T) {
		a.t = t
		base, top := addonOn(t, f, "base"), addonOn(t, f, "top")
		manifests := strings.Replace(base.planManifests(base.chart("1.0.0", nil), "", ""), "policy: Always", "policy: OnDemand", 1) +
			top.planManifests(top.chart("1.0.0", nil), "", "dependsOn: [{name: base}]")
		wantPlanOutline(t, a.planJSON(1, "--filename", harness.WriteFile(t, "both.yaml", manifests)), "base Install Planned 1[shoot-1]", "top Install Planned 1[shoot-1]")
	})

	relabelled := func(t *testing.T) string {
		const shoot = "{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: %s, labels: {region: %s}}}\n---\n"
		return harness.WriteFile(t, "shoots.yaml", fmt.Sprintf(shoot, "shoot-1", "us")+fmt.Sprintf(shoot, "shoot-2", "eu"))
	}
	harness.Step(t, "labels move a release", func(t *testing.T) {
		a.t = t
		wantPlanOutline(t, a.planJSON(1, "--filename", relabelled(t)), "app Remove Planned held 0[shoot-1]", "app Install Planned 1[shoot-2]")
	})

	harness.Step(t, "a shoot that does not answer is unknown", func(t *testing.T) {
		a.t = t
		proxy := harness.NewProxy(t, f.Shoots[1])
		shoot, secret := harness.Named[fleet.Shoot](harness.Namespace, "shoot-2"), harness.Named[corev1.Secret](harness.Namespace, "shoot-2")
		proxy.BlackHole()
		f.Platform.Edit(t, secret, func() { secret.Data["kubeconfig"] = proxy.Kubeconfig(t) })
		harness.Eventually(t, func() error {
			if proxy.Hanging() == 0 {
				return fmt.Errorf("the hub has yet to call %s", shoot.Name)
			}
			return nil
		})
		wantPlanOutline(t, a.planJSON(1, "--filename", relabelled(t), "--shoot-timeout", "5s"), "app Install Unknown 1[shoot-2]", "app Remove Planned held 0[shoot-1]")
	})

	harness.Step(t, "the command deletes its Plan, and the hub an expired one", func(t *testing.T) {
		plans := &install.PlanList{}
		if harness.Check(t, f.Platform.List(t.Context(), plans)); len(plans.Items) > 0 {
			t.Errorf("%d Plans are left", len(plans.Items))
		}
		left := harness.Named[install.Plan]("", "left")
		left.Spec.TTLSeconds = 1
		harness.Check(t, f.Platform.Create(t.Context(), left))
		f.Platform.AwaitGone(t, left)
	})
}
