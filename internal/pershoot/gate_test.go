package pershoot

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/ownership"
)

func named(name string) types.NamespacedName { return types.NamespacedName{Name: name} }

func newTestGate() (*gate, *ownership.Sole, *[]types.NamespacedName) {
	leader, woken := &ownership.Sole{}, &[]types.NamespacedName{}
	return newGate(leader, func(keys ...types.NamespacedName) { *woken = append(*woken, keys...) }), leader, woken
}

func TestGateKeepsASlowShootFromTakingAllWorkers(t *testing.T) {
	g, leader, woken := newTestGate()
	leader.Set(true)
	var leaves []func()
	enter := func(shoot, object string, want bool) {
		t.Helper()
		_, leave, admitted := g.enter(t.Context(), named(shoot), named(object))
		if admitted != want {
			t.Fatalf("%s of %s is admitted: %t", object, shoot, admitted)
		}
		if admitted {
			leaves = append(leaves, leave)
		}
	}
	for i := range passesPerShoot {
		enter("slow", fmt.Sprint(i), true)
	}
	enter("slow", "late", false)
	enter("other", "unhindered", true)

	leaves[0]()
	if !slices.Equal(*woken, []types.NamespacedName{named("late")}) {
		t.Errorf("a free turn woke %v", *woken)
	}
	enter("slow", "late", true)
	for _, leave := range leaves[1:] {
		leave()
	}
	if len(g.shoots) != 0 {
		t.Errorf("idle shoots are remembered: %v", g.shoots)
	}
}

func TestGateFollowsOwnership(t *testing.T) {
	g, leader, woken := newTestGate()
	if _, _, admitted := g.enter(t.Context(), named("shoot"), named("a")); admitted {
		t.Fatal("a replica that does not lead works on a shoot")
	}
	leader.Set(true)
	if !slices.Equal(*woken, []types.NamespacedName{named("a")}) {
		t.Errorf("the election woke %v", *woken)
	}
	pass, leave, admitted := g.enter(t.Context(), named("shoot"), named("a"))
	if !admitted || pass.Err() != nil {
		t.Fatal("the leader is kept out")
	}
	defer leave()
	if leader.Set(false); pass.Err() == nil {
		t.Error("a pass goes on after the shoot is lost")
	}
}
