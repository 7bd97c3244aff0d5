//go:build e2e

package e2e

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const everyHubValue = `
image: {repository: registry.test/trellis, tag: "1.10"}
imagePullSecrets: [{name: pull}]
enable: [cluster-profile-publishing]
skipCRDs: true
onboarding: {kubeconfigSecret: "123"}
gateway:
  enabled: true
  url: https://gateway.test:8443
  spokeChart: "oci://registry.test/spoke #1"
  service: {type: LoadBalancer, annotations: {internal: "true"}, loadBalancerSourceRanges: [192.0.2.0/24], externalTrafficPolicy: Local}
networkPolicy:
  enabled: true
  metricsFrom: [{namespaceSelector: {matchLabels: {name: monitoring}}}]
  egress: [{ports: [{port: 443}]}]
log: {level: 2}
podLabels: {tier: "1", app.kubernetes.io/name: other}
podAnnotations: {note: "a: b"}
nodeSelector: {spot: "false"}
tolerations: [{operator: Exists}]
affinity: {podAntiAffinity: {}}
topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}]
priorityClassName: system-cluster-critical
extraArgs: [--allow-exec-plugin, "no: map"]
extraEnv: [{name: A, value: "1"}]
extraVolumes: [{name: scratch, emptyDir: {}}]
extraVolumeMounts: [{name: scratch, mountPath: /tmp}]
`

func TestHubChart(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{HubStopped: true})
	upgrade := func(t *testing.T, flags ...string) harness.Result {
		args := []string{"upgrade", "trellis-hub", harness.Chart("trellis-hub"), "--namespace", common.HubNamespace, "--reset-values"}
		return f.Platform.Helm(t, append(args, flags...)...).Must(t)
	}
	const profiles, definitions = "clusterprofiles.multicluster.x-k8s.io", "customresourcedefinitions.apiextensions.k8s.io"
	gateway := []string{"create configmaps trellis-system", "update configmaps trellis-system trellis-gateway"}
	ownCRD, tenants := "patch "+definitions+" - shoots.fleet.trellis.dev", "watch namespaces"

	harness.Step(t, "the hub has only the rights that it uses", func(t *testing.T) {
		awaitRights(t, f.Platform, harness.HubUser, true, ownCRD, tenants, "update leases.coordination.k8s.io trellis-system trellis-hub")
		awaitRights(t, f.Platform, harness.HubUser, false, append(gateway,
			"create pods trellis-system", "patch deployments.apps trellis-system", "create serviceaccounts/token trellis-system",
			"create rolebindings.rbac.authorization.k8s.io trellis-system", "bind clusterroles.rbac.authorization.k8s.io", "impersonate users",
			"create namespaces", "delete shoots.fleet.trellis.dev default", "update leases.coordination.k8s.io kube-system kube-scheduler",
			"patch "+definitions+" - certificates.cert-manager.io", "delete "+definitions+" - shoots.fleet.trellis.dev", "list "+profiles,
		)...)
	})
	harness.Step(t, "the tenants' role gathers labelled roles", func(t *testing.T) { checkTenantRole(t, f.Platform) })
	harness.Step(t, "a part brings its rights", func(t *testing.T) {
		upgrade(t, "--set", "enable={cluster-profiles}")
		awaitRights(t, f.Platform, harness.HubUser, true, "watch "+profiles)
		awaitRights(t, f.Platform, harness.HubUser, false, "create "+profiles+" default")
	})
	harness.Step(t, "the API server takes every value", func(t *testing.T) {
		harness.Contains(t, upgrade(t, "--values", harness.WriteFile(t, "values.yaml", everyHubValue)).Stdout, "https://gateway.test:8443", "skipCRDs is set")
		awaitRights(t, f.Platform, harness.HubUser, true, append(gateway, "create "+profiles+" default", "patch "+profiles+"/status default")...)
		awaitRights(t, f.Platform, harness.HubUser, false, ownCRD, tenants, "update configmaps trellis-system other")
		f.Platform.Kubectl(t, "get", "clusterrole", "trellis-tenant").MustFail(t, "not found")

		pod := deploymentOfChart(t, f.Platform, common.HubNamespace, "trellis-hub").Spec.Template
		harness.Contains(t, strings.Join(pod.Spec.Containers[0].Args, "\n")+"\n", "--spoke-image=registry.test/trellis:1.10\n", "--spoke-chart=oci://registry.test/spoke #1\n",
			"--gateway-addr=[$(POD_IP)]:8443\n", "--enable=cluster-profile-publishing\n", "--skip-crds\n", "--log-level=2\n", "\nno: map\n")
		if pod.Labels["tier"] != "1" || pod.Spec.NodeSelector["spot"] != "false" || pod.Spec.Volumes[0].Secret.SecretName != "123" || len(pod.Spec.Volumes) != 2 {
			t.Errorf("values were lost: %+v", pod)
		}
		service, policy := harness.Named[corev1.Service](common.HubNamespace, "trellis-gateway"), harness.Named[networkingv1.NetworkPolicy](common.HubNamespace, "trellis-hub")
		harness.Check(t, f.Platform.Refresh(t, service))
		harness.Check(t, f.Platform.Refresh(t, policy))
		if service.Spec.Type != corev1.ServiceTypeLoadBalancer || service.Annotations["internal"] != "true" || service.Spec.Ports[0].TargetPort.StrVal != "gateway" {
			t.Errorf("the gateway's Service is %+v", service)
		}
		if len(policy.Spec.Ingress) != 3 || policy.Spec.Ingress[0].Ports[0].Port.StrVal != "peer" || len(policy.Spec.Ingress[0].From) != 1 ||
			len(policy.Spec.Egress) != 2 || len(policy.Spec.PolicyTypes) != 2 {
			t.Errorf("the NetworkPolicy is %+v", policy.Spec)
		}
	})
	harness.Step(t, "the policy lets peers reach an exposed dashboard", func(t *testing.T) {
		upgrade(t, "--set", "dashboard.expose=true,networkPolicy.enabled=true,networkPolicy.dashboardFrom[0].podSelector.matchLabels.app=proxy")
		policy := harness.Named[networkingv1.NetworkPolicy](common.HubNamespace, "trellis-hub")
		harness.Check(t, f.Platform.Refresh(t, policy))
		if rule := policy.Spec.Ingress[1]; rule.Ports[0].Port.StrVal != "dashboard" || rule.From[0].PodSelector.MatchLabels["app"] != "proxy" {
			t.Errorf("the rule is %+v", rule)
		}
	})
	harness.Step(t, "its Pod is restricted, and may be evicted", func(t *testing.T) {
		checkRestricted(t, f.Platform, common.HubNamespace, "trellis-hub")
		budget := harness.Named[policyv1.PodDisruptionBudget](common.HubNamespace, "trellis-hub")
		if harness.Check(t, f.Platform.Refresh(t, budget)); budget.Spec.MaxUnavailable.IntValue() != 1 {
			t.Errorf("the budget is %+v", budget.Spec)
		}
	})
	harness.Step(t, "a part takes its rights with it", func(t *testing.T) {
		upgrade(t)
		awaitRights(t, f.Platform, harness.HubUser, false, append(gateway, "list "+profiles)...)
	})
	harness.Step(t, "it has two replicas by default", func(t *testing.T) {
		if replicas := *deploymentOfChart(t, f.Platform, common.HubNamespace, "trellis-hub").Spec.Replicas; replicas != 2 {
			t.Errorf("it has %d", replicas)
		}
	})
}

func checkTenantRole(t *testing.T, cluster *harness.Cluster) {
	t.Helper()
	cluster.Kubectl(t, "create", "rolebinding", "tenant", "--clusterrole", "trellis-tenant", "--user", "tenant").Must(t)
	cluster.ApplyYAML(t, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: widgets, labels: {trellis.dev/aggregate-to-tenant: "true"}}
rules: [{apiGroups: [example.org], resources: [widgets], verbs: [create]}]`).Must(t)
	awaitRights(t, cluster, "tenant", true, "create widgets.example.org default")
	awaitRights(t, cluster, "tenant", false, "create widgets.example.org kube-system", "list shoots.fleet.trellis.dev default", "get secrets trellis-system")
}

func TestHubChartRoles(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true})
	operator, viewer := commandsAs(t, f, "operator"), commandsAs(t, f, "viewer")

	for range 2 {
		operator("register", "one", "--from-kubeconfig", f.Shoots[0].KubeconfigPath, "--wait").Must(t)
	}
	holderOfKubeconfig(t, []byte(operator("access", "one", "--cluster-role", "view", "--ttl", "1h").Must(t).Stdout)).awaitWorks(t)
	for _, message := range []string{"message=first", "message=second"} {
		if plan := operator("plan", "web", exampleChartPath, "--set", message); plan.ExitCode != 1 {
			t.Fatalf("want a plan with changes:\n%s", plan)
		}
		operator("install", "web", exampleChartPath, "--set", message, "--wait").Must(t)
	}
	for _, verb := range []string{"pause", "resume", "undo"} {
		operator("rollout", verb, "web").Must(t)
	}
	for _, run := range []func(...string) harness.Result{operator, viewer} {
		harness.Contains(t, run("status").Must(t).Stdout, "one")
		harness.Contains(t, run("why", "one").Must(t).Stdout, "web")
		harness.Contains(t, run("rollout", "history", "web").Must(t).Stdout, "Complete")
		run("rollout", "status", "web").Must(t)
	}
	viewer("rollout", "pause", "web").MustFail(t, "forbidden")
	viewer("access", "one", "--cluster-role", "view", "--ttl", "1h").MustFail(t, "forbidden")
	awaitRights(t, f.Platform, "system:serviceaccount:default:viewer", false, "get secrets default")
	awaitRights(t, f.Platform, "system:serviceaccount:default:operator", false, "create pods default", "patch shoots.fleet.trellis.dev/status default", "update rollouts.install.trellis.dev")
	checkExposedDashboard(t, f)
	operator("uninstall", "web", "--yes").Must(t)
}

func TestHubRunsOnThePodsOwnFiles(t *testing.T) {
	t.Parallel()
	harness.RequireMountNamespaces(t)
	f := harness.Private(t, harness.Options{Onboarding: true, HubInCluster: true})
	f.Hub.AwaitMetric(t, 1, "trellis_onboarding_up")
	f.Hub.AwaitMetric(t, 2<<30, "go_gc_gomemlimit_bytes")
	f.AwaitNotReady(t, writeShoot(t, f, "empty", nil), "")
	for _, write := range f.Platform.HubWrites(t) {
		if write.User != harness.HubUser {
			t.Errorf("not the chart's account: %s", write)
		}
	}
	removeShoot(t, f, harness.Named[fleet.Shoot](harness.Namespace, "empty"))
}
