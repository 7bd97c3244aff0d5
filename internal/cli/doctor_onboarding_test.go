package cli

import (
	"testing"

	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

func testSeparateOnboarding(platform, onboarding *clusters.Cluster) func(*testing.T, session) {
	return func(t *testing.T, s session) {
		const checks = "onboarding rights"
		given, tenants := " --onboarding-kubeconfig "+onboarding.KubeconfigPath, session{t, onboarding.KubeconfigPath}
		expectIn(t, s.awaitFinding("crds"+given, "CRDMissing", "shootclaims.fleet.trellis.dev").Message, "onboarding cluster")

		s.shell(installChart)
		s.awaitFinding("onboarding"+given, "OnboardingUnused", "")
		s.shell(installChart + ",onboarding.kubeconfigSecret=other-name")
		s.paste(s.awaitFinding("onboarding", "HubKubeconfigMissing", ""), onboarding.KubeconfigPath)
		check(t, crds.Onboarding.Apply(t.Context(), clientOf(t, onboarding), nil))
		if e := s.awaitWell(checks + " crds credentials deletions" + given); !e.Complete {
			t.Errorf("something was not checked:\n%s", e.output)
		}
		s.expect(0, "doctor crds deletions "+checks, "Not checked, because the onboarding cluster's kubeconfig was not given:", "the hub's token works at",
			"- the onboarding connection", "- the hub's rights on the onboarding cluster", "- the CRDs of the onboarding cluster", "- the deletions on the onboarding cluster")

		s.awaitFinding("onboarding --onboarding-kubeconfig "+platform.KubeconfigPath, "WrongCluster", "")
		tenants.awaitFinding("", "WrongCluster", "")
		tenants.expect(1, "status", "this command is for operators", "kubectl get trellis-tenant")

		tenants.shell("kubectl delete clusterrolebinding trellis-hub-onboarding")
		s.paste(s.awaitFinding(checks+given, "RightsMissing", "shootclaims.fleet.trellis.dev"), "")
		s.awaitWell(checks + given)

		s.shell("kubectl create secret generic other-name -n trellis-system --dry-run=client -o yaml --from-file kubeconfig=" +
			writeFile(t, kubeconfigWith(t, onboarding, "revoked")) + " | kubectl apply --server-side --force-conflicts -f -")
		s.paste(s.awaitFinding(checks+given, "HubTokenRefused", ""), "")
		s.awaitWell(checks + given)

		tenants.apply("{apiVersion: fleet.trellis.dev/v1alpha1, kind: ShootClaim, metadata: {name: app, finalizers: [example.org/a]}, spec: {className: dev}}")
		tenants.shell("kubectl delete shootclaim app --wait=false")
		s.paste(s.awaitFinding(stuck+given, "ForeignFinalizer", "ShootClaim default/app"), "")
		s.awaitWell(stuck + given)
	}
}
