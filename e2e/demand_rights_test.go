//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// marketRights is a deployment's entry for all verbs on some resources of one namespace.
func marketRights(namespace, resources string) string {
	return fmt.Sprintf(`rights: {permissions: [{namespace: %s, rules: [{apiGroups: ["", apps], resources: [%s], verbs: ["*"]}]}]}`, namespace, resources)
}

func TestDemandRights(t *testing.T) {
	t.Parallel()
	const name = "narrowed"
	m := newMarket(t, harness.Shared(t), "narrowed-stock")
	installation := m.slot("shoot-1", name)
	var request *fleet.AccessRequest

	m.run("the chart installs with them", func(m *market) {
		m.offer(name, listing{always: "name: shoot-1", rollout: "onFailure: Halt", spec: marketRights(name, "configmaps")})
		m.AwaitReady(m.t, installation)
		m.wantRevisions(m.one, name, 1)
		requests := &fleet.AccessRequestList{}
		harness.Check(m.t, m.Platform.List(m.t.Context(), requests))
		own := slices.IndexFunc(requests.Items, func(r fleet.AccessRequest) bool { return slices.Contains(r.Spec.CreateNamespaces, name) })
		if own < 0 {
			m.t.Fatal("the release has no AccessRequest of its own")
		}
		request = &requests.Items[own]
	})
	m.run("drift is repaired", func(m *market) {
		config := m.config(name)
		m.one.Edit(m.t, config, func() { config.Data["message"] = "drifted" })
		m.awaitMessage(m.one, name, "hello")
		harness.Check(m.t, m.one.Delete(m.t.Context(), config))
		m.awaitSuccessor(m.one, config)
	})
	m.run("more is refused until they are widened", func(m *market) {
		m.deploy(name, listing{helm: `values: {hold: "false"}`, spec: marketRights(name, "configmaps")})
		refusal := m.Await(m.t, installation, common.ConditionStalled, metav1.ConditionTrue, "")
		harness.Contains(m.t, refusal.Message, "forbidden", "deployments", "spec.rights")

		m.deploy(name, listing{helm: `values: {hold: "false"}`, spec: marketRights(name, "configmaps, deployments")})
		m.one.AwaitExists(m.t, harness.Named[appsv1.Deployment](name, "app"))
		m.AwaitReady(m.t, installation)
	})
	m.run("the account goes with the release", func(m *market) {
		account := harness.Named[corev1.ServiceAccount]("trellis-access", request.Status.Username[strings.LastIndex(request.Status.Username, ":")+1:])
		m.wantStaying(m.one, account)
		m.withdraw(name)
		m.wantAbsent(m.one, m.config(name))
		m.Platform.AwaitGone(m.t, request)
		m.one.AwaitGone(m.t, account)
	})
	m.run("only that account wrote the release", func(m *market) {
		writes := slices.DeleteFunc(m.one.HubWrites(m.t), func(write clusters.Write) bool {
			return write.Namespace != name || write.Resource == "namespaces" || write.Group == "rbac.authorization.k8s.io"
		})
		if len(writes) == 0 {
			m.t.Fatal("the audit log has no write of the release")
		}
		for _, write := range writes {
			// Telling of a repair needs no right of the release's.
			isNotice := write.Resource == "events" && strings.Contains(write.ImpersonatedUser, "-installer-observer-")
			if !isNotice && write.ImpersonatedUser != request.Status.Username {
				m.t.Errorf("%+v was not made as %s", write, request.Status.Username)
			}
		}
	})
}
