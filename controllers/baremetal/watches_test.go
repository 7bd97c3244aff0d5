package baremetal

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
)

func TestWhoWakes(t *testing.T) {
	key := func(namespace, name string) types.NamespacedName {
		return types.NamespacedName{Namespace: namespace, Name: name}
	}
	owned := func(namespace, name, kind, owner string) metav1.ObjectMeta {
		return metav1.ObjectMeta{Namespace: namespace, Name: name, OwnerReferences: []metav1.OwnerReference{{APIVersion: clusterv1.GroupVersion.String(), Kind: kind, Name: owner}}}
	}
	machine := func(namespace, name, cluster, owner, hostNamespace, host string) *infrastructure.BareMetalMachine {
		m := &infrastructure.BareMetalMachine{ObjectMeta: owned(namespace, name, kindMachine, owner)}
		m.Labels, m.Spec.HostNamespace = map[string]string{clusterv1.ClusterNameLabel: cluster}, hostNamespace
		if host != "" {
			m.Spec.Host = &infrastructure.HostChoice{Reference: common.Reference{Name: host}}
		}
		return m
	}
	onA, waiting, borrower := machine("site", "on-a", "edge", "m1", "", "a"), machine("site", "waiting", "edge", "m2", "", ""), machine("tenant", "borrower", "edge", "m1", "site", "")
	all := []*infrastructure.BareMetalMachine{
		onA, waiting, borrower,
		machine("site", "on-b", "core", "m3", "", "b"),
		machine("site", "on-far-a", "core", "m4", "far", "a"),
		machine("far", "far-waiting", "edge", "m1", "", ""),
	}
	for _, row := range []struct {
		why  string
		of   audience
		want string
	}{
		{"a Machine wakes the one that it owns, and no namesake's", ofMachine(key("site", "m1")), "on-a"},
		{"a Machine goes by ownership, and not by name", ofMachine(key("site", "on-a")), ""},
		{"a Cluster wakes its own, and no namesake's", ofCluster(key("site", "edge")), "on-a waiting"},
		{"a BareMetalCluster wakes its owner's", ofBareMetalCluster(&infrastructure.BareMetalCluster{ObjectMeta: owned("site", "edge", clusterv1.ClusterKind, "core")}), "on-b on-far-a"},
		{"one without an owner wakes no cluster's", ofBareMetalCluster(&infrastructure.BareMetalCluster{ObjectMeta: metav1.ObjectMeta{Namespace: "site", Name: "edge"}}), ""},
		{"a host wakes its machine and those that wait", ofHost(key("site", "a")), "on-a waiting borrower"},
		{"a freed host wakes those that wait, wherever they are", ofHost(key("site", "freed")), "waiting borrower"},
		{"a lent host wakes its machine in another namespace", ofHost(key("far", "a")), "on-far-a far-waiting"},
		{"a host wakes no neighbour that looks elsewhere", ofHost(key("tenant", "a")), ""},
		{"a choice given up wakes those that wait for the same hosts", waitingBeside(borrower), "waiting borrower"},
	} {
		var woken []string
		scope := (&client.ListOptions{FieldSelector: fields.Everything()}).ApplyOptions([]client.ListOption{row.of.among})
		for _, m := range all {
			listed := (scope.Namespace == "" || scope.Namespace == m.Namespace) && scope.FieldSelector.Matches(fields.Set{hostNamespaceField: hostNamespaceOf(m)})
			if listed && row.of.matches(m) {
				woken = append(woken, m.Name)
			}
		}
		if got := strings.Join(woken, " "); got != row.want {
			t.Errorf("%s: got %q, want %q", row.why, got, row.want)
		}
	}
	if !gaveUpChoice(onA, waiting) || gaveUpChoice(waiting, onA) || gaveUpChoice(onA, onA) || gaveUpChoice(waiting, waiting) {
		t.Error("the loss of a choice, and no other edit of a machine, must wake the others")
	}
}
