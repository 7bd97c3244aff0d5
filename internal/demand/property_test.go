package demand_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

const (
	seeds         = 200
	editsPerWorld = 25
)

var (
	someTypes = []string{"dns", "mesh", "logs"}
	someNames = []string{"a", "b", "c", "d", "e", "f"}
)

func pick[T any](random *rand.Rand, from ...T) T { return from[random.IntN(len(from))] }

// edit makes one change that an operator, or a fault, could make.
func edit(w *world, random *rand.Rand) {
	name := pick(random, someNames...)
	if !slices.ContainsFunc(w.registrations, func(r *registration) bool { return r.Name == name }) {
		r := w.register(name, pick(random, install.PolicyAlways, install.PolicyOnDemand), pick(random, "Extension/"+pick(random, someTypes...), "Network/cilium"))
		r.Spec.Resources[0].Primary = new(random.IntN(4) > 0)
		r.Spec.Resources[0].AutoEnable = r.Spec.Resources[0].Kind == "Extension" && random.IntN(4) == 0
		r.releases(pick(random, name, name, "shared"))
		return
	}
	r := w.named(name)
	pick(random,
		func() { r.selects(pick(random, "prod", "dev")) },
		func() { r.Spec.Deployment.ShootSelector = nil },
		func() { r.dependsOn(pick(random, someNames...)) },
		func() { r.dependsOn() },
		func() { r.releases(pick(random, name, "shared")) },
		func() { r.deployment = pick(random, "Ready", "Ready", "Ready", "Stalled", "Pending", "Missing") },
		func() { r.Annotations = nil },
		func() { pick(random, r.pause, r.remove)() },
		func() { w.enable(pick(random, someTypes...)) },
		func() { w.enable(pick(random, "dns", "!dns"), pick(random, "mesh", "!mesh")) },
		func() { w.Shoot.Labels["env"] = pick(random, "prod", "dev") },
		func() { w.Shoot.Spec.Networking = pick(random, nil, &fleet.Component{Type: "cilium"}) },
		w.approve,
		func() { w.unreachable = random.IntN(3) == 0 },
		func() { w.unready[name] = random.IntN(3) == 0 },
	)()
}

// checkSafe holds for every decision, whatever state the world is in.
func checkSafe(t *testing.T, w *world, d *demand.Decision) {
	t.Helper()
	offers := w.offers()
	for _, created := range d.Create {
		offer := offers.Get(created.Spec.Source.Name)
		if !offer.Covers(w.Shoot) || w.index(created.Name) >= 0 || len(created.Spec.Reasons) == 0 {
			t.Fatalf("%s is created with no right or reason, or twice", offer.Name())
		}
		for _, ref := range offer.Registration.Spec.DependsOn {
			if !slices.ContainsFunc(w.Installations, func(other install.ControllerInstallation) bool {
				return other.Spec.Source.Name == ref.Name && other.Status.IsTrue(common.ConditionReady, other.Generation)
			}) {
				t.Fatalf("%s is created before %s is ready", offer.Name(), ref.Name)
			}
		}
	}
	for _, deleted := range d.Delete {
		source := w.named(deleted.Spec.Source.Name)
		switch {
		case w.Shoot.DeletionTimestamp == nil && (source.Annotations != nil || source.deployment != "Ready" && source.DeletionTimestamp == nil):
			t.Fatalf("%s is deleted while what it wants is unknown", source.Name)
		case demand.ServesObjects(deleted) && deleted.Spec.RevisionRef != nil && deleted.Status.IsTrue(install.ConditionRequired, deleted.Generation):
			t.Fatalf("%s is deleted while it is required", source.Name)
		}
		for _, want := range d.Wants {
			if want.Offer.Release == deleted.Spec.Release {
				t.Fatalf("release %s is deleted though %s wants it", deleted.Spec.Release, want.Offer.Name())
			}
		}
	}
}

// checkComplete holds once a world has settled.
func checkComplete(t *testing.T, w *world) {
	t.Helper()
	d := w.decide()
	for name, want := range d.Wants {
		if want.Obstacle == nil && !slices.Contains(w.sources(), name) {
			t.Fatalf("%s is wanted, absent, and nothing says why", name)
		}
	}
	for _, need := range d.Needs {
		var primaries []string
		for i := range w.Installations {
			// One that was paused half way through a takeover cannot be told that it is over.
			source := w.named(w.Installations[i].Spec.Source.Name)
			pausedOnItsWayOut := source.isFrozen() && !source.offer().Covers(w.Shoot)
			if demand.Serves(&w.Installations[i], need.Pair) && !pausedOnItsWayOut && !slices.Contains(primaries, source.Name) {
				primaries = append(primaries, source.Name)
			}
		}
		if len(primaries) > 1 {
			t.Fatalf("%s has the primaries %v", need.Pair, primaries)
		}
		if len(primaries) == 0 && len(d.Obstacles()) == 0 && !slices.ContainsFunc(w.registrations, (*registration).isFrozen) {
			t.Fatalf("%s has no primary, and nothing is reported", need.Pair)
		}
	}
}

func (r *registration) isFrozen() bool { return r.Annotations != nil || r.deployment != "Ready" }

func forEachWorld(t *testing.T, test func(t *testing.T, w *world, random *rand.Rand)) {
	for seed := range uint64(seeds) {
		w, random := newWorld(), rand.New(rand.NewPCG(seed, 0))
		passed := t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			defer func() { t.Log(w.log) }()
			for range editsPerWorld {
				edit(w, random)
				// Edits also land while earlier ones are half carried out.
				if random.IntN(3) == 0 {
					d := w.decide()
					checkSafe(t, w, d)
					w.carryOut(d)
					continue
				}
				for range 2 {
					if !w.settle(func(d *demand.Decision) { checkSafe(t, w, d) }) {
						t.Fatal("it never settles")
					}
					checkComplete(t, w)
					w.finalizeObjects()
				}
			}
			test(t, w, random)
		})
		if !passed {
			return
		}
	}
}

func TestAnyShootCanBeTornDown(t *testing.T) {
	forEachWorld(t, func(t *testing.T, w *world, _ *rand.Rand) {
		w.unreachable = false
		w.terminate(fleet.DeletionPolicyUninstall)
		w.finalizeObjects()
		w.settle(func(d *demand.Decision) { checkSafe(t, w, d) })
		if left := w.sources(); len(left) > 0 {
			t.Fatalf("%v are left", left)
		}
	})
}

func TestNoEditOfRegistrationsOrLabelsUninstallsUnapproved(t *testing.T) {
	forEachWorld(t, func(t *testing.T, w *world, random *rand.Rand) {
		// What stays is what the shoot has for reasons of its own, or by policy, once all is settled.
		w.settle(nil)
		kept := map[string]bool{}
		for _, installation := range w.Installations {
			own := slices.ContainsFunc(installation.Spec.Reasons, func(reason install.Reason) bool { return reason.Cause != install.CauseDependency })
			want := w.decide().Wants[installation.Spec.Source.Name]
			kept[installation.Name] = own && want != nil && want.Offer.Release == installation.Spec.Release && !w.named(want.Offer.Name()).isFrozen() && installation.DeletionTimestamp == nil
		}
		r := pick(random, w.registrations...)
		pick(random, r.remove,
			func() { r.selects("typo") },
			func() { r.releases("renamed") },
			func() { r.Spec.Resources, r.Spec.Deployment.Policy = nil, install.PolicyOnDemand },
			func() { clear(w.Shoot.Labels) },
		)()
		for range 2 {
			w.settle(func(d *demand.Decision) {
				for _, deleted := range d.Delete {
					if kept[deleted.Name] {
						t.Fatalf("%s is uninstalled without approval", deleted.Spec.Source.Name)
					}
				}
			})
			w.finalizeObjects()
		}
	})
}

func TestDecisionIgnoresOrderAndChangesNoInput(t *testing.T) {
	forEachWorld(t, func(t *testing.T, w *world, random *rand.Rand) {
		edit(w, random)
		actions := func() (all []string) {
			d := w.decide()
			for verb, installations := range map[string][]*install.ControllerInstallation{"create": d.Create, "update": d.Update, "delete": d.Delete} {
				for _, installation := range installations {
					all = append(all, fmt.Sprint(verb, installation.Name, installation.Spec.Source, installation.Spec.Serves, len(installation.Spec.Reasons)))
				}
			}
			slices.Sort(all)
			return all
		}
		before := (&install.ControllerInstallationList{Items: w.Installations}).DeepCopy().Items
		first := actions()
		if diff := cmp.Diff(before, w.Installations); diff != "" {
			t.Fatalf("the input was changed: %s", diff)
		}
		slices.Reverse(w.registrations)
		slices.Reverse(w.Installations)
		if diff := cmp.Diff(first, actions()); diff != "" {
			t.Fatal(diff)
		}
	})
}
