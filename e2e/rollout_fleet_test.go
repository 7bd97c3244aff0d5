//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

// These need many shoots, change Shoots or kill the hub.
func TestRolloutOnEightShoots(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 8})
	on := func(shoots int, scenario func(*stage)) func(*testing.T) {
		return func(t *testing.T) { scenario(stageOn(t, f, path.Base(t.Name()), shoots)) }
	}
	harness.Together(t, map[string]func(*testing.T){
		"broken": on(8, testBrokenUpgrade), "pace": on(8, testDefaultPace), "joining": on(4, testJoiningShoots),
		"lost-label": on(3, testLostLabel), "budget": on(6, testRemovalBudget),
	})
	t.Run("window", on(3, testMaintenanceWindow))
	t.Run("unreachable", on(3, testUnreachableShoot))
	t.Run("killed", on(8, testBrokenUpgradeWithKills))
}

func testBrokenUpgrade(s *stage) {
	s.start("")
	s.apply("image=app:broken").MustFail(s.t, "shoot-1", "app:broken")
	// The command ends only when the shoot is back.
	s.wantHistories(thereAndBack, untouched)
	s.wantImages("app:1")
	s.wantPhases(install.PhaseComplete, install.PhaseRolledBack)
	harness.Contains(s.t, s.awaitRun(2, "RolledBack"), "shoot-1", "app:broken", "trellis rollout retry")
	harness.Contains(s.t, s.steer("history").Stdout, "Complete", "RolledBack")
}

func testBrokenUpgradeWithKills(s *stage) {
	t := s.t
	s.start("")
	s.Hub.Flags = append(s.Hub.Flags, "--skip-crds")
	phases := []install.Phase{install.PhaseComplete}
	for seed := range uint64(3) {
		random, image := rand.New(rand.NewPCG(seed, 4)), fmt.Sprint("app:broken-", seed)
		var result harness.Result
		ended := make(chan struct{})
		changes := s.watchInstallations()
		go func() {
			defer close(ended)
			result = s.apply("image=" + image)
		}()
		kills := 0
		// The moments are counted in changes, so that they fall into the rollout however fast the machine is.
		for ; kills < 3 && changes(1+random.IntN(3), ended); kills++ {
			s.Hub.Kill()
			changes = s.watchInstallations()
			s.Hub.Start(t)
		}
		<-ended
		if kills == 0 {
			t.Fatalf("seed %d: the hub was never killed:\n%s", seed, result)
		}
		result.MustFail(t, "shoot-1", image)
		phases = append(phases, install.PhaseRolledBack)
		s.awaitRun(int32(len(phases)), "RolledBack")
		s.wantPhases(phases...)
		s.wantImages("app:1")
		for _, member := range s.members[1:] {
			s.wantHistory(member, untouched)
		}
		if history := s.history(s.shoot); slices.Contains([]string{untouched, changedOnce}, history) {
			t.Fatalf("seed %d: shoot-1 has not been there and back: %s", seed, history)
		}
	}
}

// watchInstallations returns a function for one use, which reports whether the addon's installations change so often before ended closes.
func (s *stage) watchInstallations() func(count int, ended <-chan struct{}) bool {
	s.t.Helper()
	list, own := &install.ControllerInstallationList{}, client.MatchingLabels{install.LabelSource: s.name}
	harness.Check(s.t, s.Platform.List(s.t.Context(), list, own))
	watch, err := s.Platform.Watch(s.t.Context(), list, own, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	harness.Check(s.t, err)
	return func(count int, ended <-chan struct{}) bool {
		defer watch.Stop()
		for range count {
			select {
			case <-watch.ResultChan():
			case <-ended:
				return false
			}
		}
		return true
	}
}
