package demand_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

// steps is a world's story: it settles after each function. A registration is found again by name.
type steps []func(w *world)

func (w *world) named(name string) *registration {
	return w.registrations[slices.IndexFunc(w.registrations, func(r *registration) bool { return r.Name == name })]
}

func TestDecide(t *testing.T) {
	dns := pairOf("Extension/dns")
	withDNS := func(w *world) { w.onDemand("dns", "Extension/dns"); w.enable("dns") }
	withCNI := func(w *world) { w.always("cni").selects("prod") }
	loseLabel := func(w *world) { delete(w.Shoot.Labels, "env") }
	approveDeletion := func(w *world) {
		w.named("cni").Annotations = map[string]string{install.AnnotationApproveRemoval: install.ApproveDeletion}
	}
	for _, tc := range []struct {
		why   string
		story steps
		// log has + for a creation, > for a handover, - for a removal and ~ for a release that is left behind.
		log string
		// reported holds the reasons of the last decision's obstacles, and then of its holds.
		reported string
	}{
		{why: "provider, networking and extensions each bring their controller, and no other", story: steps{func(w *world) {
			w.onDemand("aws", "Infrastructure/aws")
			w.onDemand("gcp", "Infrastructure/gcp")
			w.onDemand("cilium", "Network/cilium")
			withDNS(w)
			w.Shoot.Spec.Provider, w.Shoot.Spec.Networking = &fleet.Component{Type: "aws"}, &fleet.Component{Type: "cilium"}
		}}, log: "+aws +cilium +dns"},
		{why: "an entry takes its type from a bucket of another shoot, which is no demand here", story: steps{func(w *world) {
			w.onDemand("buckets", "BackupBucket/s3")
			w.onDemand("entries", "BackupEntry/s3")
			w.addBucket("shared", "us-1", "s3")
			w.addEntry("shared")
			w.addEntry("missing")
		}}, log: "+entries"},
		{why: "autoEnable reaches a shoot until it disables the extension", story: steps{
			func(w *world) { w.onDemand("dns", "Extension/dns").autoEnables() },
			func(w *world) { w.enable("!dns") },
		}, log: "+dns -dns"},
		{why: "a tenant's cluster gets only what opts in", story: steps{func(w *world) {
			w.Shoot.Spec.Trust = fleet.TrustTenant
			w.always("secret")
			w.always("open").Spec.Deployment.Trust = []fleet.Trust{fleet.TrustTenant}
		}}, log: "+open"},
		{why: "an unserved pair holds up nothing", story: steps{func(w *world) { withDNS(w); w.enable("dns", "mesh") }}, log: "+dns", reported: "Unserved"},
		{why: "a secondary is installed too, but does not serve a pair alone", story: steps{func(w *world) {
			w.onDemand("audit", "Extension/dns").secondary()
			w.enable("dns")
		}}, log: "+audit", reported: "Unserved"},
		{why: "a second primary is kept away", story: steps{withDNS, func(w *world) { w.always("rival", "Extension/dns") }}, log: "+dns", reported: "SecondPrimary"},
		{why: "an older registration that comes to select the shoot does not unseat the primary", story: steps{
			func(w *world) { w.onDemand("older", "Extension/dns").selects("dev"); withDNS(w) },
			func(w *world) { w.named("older").selects("prod") },
		}, log: "+dns", reported: "SecondPrimary"},
		{why: "a paused primary keeps its place", story: steps{withDNS, func(w *world) {
			w.named("dns").selects("dev").pause()
			w.onDemand("rival", "Extension/dns")
		}}, log: "+dns", reported: "SecondPrimary"},
		{why: "a controller stays while its object does", story: steps{withDNS, func(w *world) { w.objects[dns] = true; w.enable() }}, log: "+dns", reported: "Required"},
		{why: "and goes after it", story: steps{withDNS, func(w *world) { w.objects[dns] = true; w.enable() }, func(w *world) { clear(w.objects) }}, log: "+dns -dns"},
		{why: "an unreachable shoot counts as holding objects", story: steps{withDNS, func(w *world) { w.unreachable = true; w.enable() }}, log: "+dns", reported: "Required"},
		{why: "switching off and on again before the object has gone removes nothing", story: steps{
			withDNS, func(w *world) { w.objects[dns] = true; w.enable() }, func(w *world) { w.enable("dns") },
		}, log: "+dns"},
		{why: "a primary whose objects another has taken over is free to go", story: steps{withDNS, func(w *world) {
			w.objects[dns] = true
			w.named("dns").remove()
			w.onDemand("next", "Extension/dns")
		}, (*world).approve}, log: "+dns +next -dns"},
		{why: "an installation deleted by hand is replaced, though its objects never go", story: steps{withDNS, func(w *world) {
			w.objects[dns] = true
			w.Installations[0].DeletionTimestamp = new(metav1.Now())
		}}, log: "+dns +dns"},
		{why: "a dependency comes along first, and leaves last", story: steps{
			func(w *world) {
				withDNS(w)
				w.named("dns").dependsOn("certs")
				w.onDemand("certs").dependsOn("base")
				w.onDemand("base")
			},
			func(w *world) { w.enable() },
		}, log: "+base +certs +dns -dns -certs -base"},
		{why: "a dependency that is not ready holds its dependent", story: steps{func(w *world) {
			w.always("app").dependsOn("base")
			w.always("base")
			w.unready["base"] = true
		}}, log: "+base", reported: "WaitingForDependency"},
		{why: "a dependency that does not select the shoot is named", story: steps{func(w *world) {
			w.always("app").dependsOn("base")
			w.always("base").selects("dev")
		}}, reported: "DependencyMissing"},
		{why: "a deleted dependency stays for its dependent", story: steps{
			func(w *world) { w.always("app").dependsOn("base"); w.always("base") },
			func(w *world) { w.named("base").remove() }, (*world).approve,
		}, log: "+base +app", reported: "NeededByDependents"},
		{why: "a cycle installs none of its members, and stops nothing else", story: steps{func(w *world) {
			w.always("a").dependsOn("b")
			w.always("b").dependsOn("a")
			w.always("c")
		}}, log: "+c", reported: "DependencyCycle DependencyCycle"},
		{why: "a cycle made by an edit uninstalls nothing", story: steps{
			func(w *world) { w.always("a").dependsOn("b"); w.onDemand("b") },
			func(w *world) { w.named("b").dependsOn("a") },
		}, log: "+b +a", reported: "DependencyCycle DependencyCycle"},
		{why: "two registrations for one release: the older gets it", story: steps{func(w *world) { w.always("a").releases("cni"); w.always("b").releases("cni") }}, log: "+a", reported: "Conflict"},
		{why: "a label change hands the release over", story: steps{
			func(w *world) {
				w.always("a").releases("cni").selects("prod")
				w.always("b").releases("cni").selects("dev")
			},
			func(w *world) { w.Shoot.Labels["env"] = "dev" },
		}, log: "+a a>b"},
		{why: "the release waits for an heir whose chart is still being fetched", story: steps{
			func(w *world) {
				w.always("a").releases("cni").selects("prod")
				w.always("b").releases("cni").selects("dev").deployment = "Pending"
			},
			func(w *world) { w.Shoot.Labels["env"] = "dev" },
		}, log: "+a", reported: "DeploymentNotReady AwaitingHandover"},
		{why: "a bad edit neither narrows nor widens a selection", story: steps{
			func(w *world) { w.always("here").selects("prod"); w.always("there").selects("dev") },
			func(w *world) {
				w.named("here").selects("dev").deployment, w.named("there").selects("prod").deployment = "Stalled", "Stalled"
			},
		}, log: "+here", reported: "DeploymentNotReady"},
		{why: "a shoot that joins during a bad edit gets the last good revision", story: steps{func(w *world) {
			w.Shoot.CreationTimestamp = metav1.NewTime(epoch.Add(2 * time.Hour))
			w.always("app").deployment = "Stalled"
		}}, log: "+app"},
		{why: "an invalid selector, a missing deployment and a missing registration remove nothing", story: steps{
			func(w *world) { w.always("a"); w.always("b"); w.always("c") },
			func(w *world) {
				w.named("a").selects("not a label!")
				w.named("b").selects("dev").deployment = "Missing"
				w.registrations = w.registrations[:2]
			},
		}, log: "+a +b +c"},
		{why: "a lost label removes nothing", story: steps{withCNI, loseLabel}, log: "+cni", reported: "AwaitingApproval"},
		{why: "until it is approved", story: steps{withCNI, loseLabel, (*world).approve}, log: "+cni -cni"},
		{why: "undoing the edit clears the hold", story: steps{withCNI, loseLabel, func(w *world) { w.Shoot.Labels["env"] = "prod" }}, log: "+cni"},
		{why: "an approval does not outlast its hold", story: steps{withCNI, loseLabel, func(w *world) { w.approve(); w.Shoot.Labels["env"] = "prod" }, loseLabel}, log: "+cni", reported: "AwaitingApproval"},
		{why: "a new release name keeps the old release", story: steps{withCNI, func(w *world) { w.named("cni").releases("other") }}, log: "+cni +cni", reported: "AwaitingApproval"},
		{why: "a deletion is held", story: steps{withCNI, func(w *world) { w.named("cni").remove() }}, log: "+cni", reported: "AwaitingApproval"},
		{why: "approving the deletion ahead approves no other edit", story: steps{withCNI, approveDeletion, loseLabel}, log: "+cni", reported: "AwaitingApproval"},
		{why: "but it does the deletion", story: steps{withCNI, approveDeletion, func(w *world) { w.named("cni").remove() }}, log: "+cni -cni"},
		{why: "a change of policy is an edit too", story: steps{withCNI, func(w *world) { w.named("cni").Spec.Deployment.Policy = install.PolicyOnDemand }}, log: "+cni", reported: "AwaitingApproval"},
		{why: "so is dropping a pair that the shoot still needs", story: steps{withDNS, func(w *world) { w.named("dns").Spec.Resources = nil }}, log: "+dns", reported: "Unserved AwaitingApproval"},
		{why: "and turning autoEnable off", story: steps{
			func(w *world) { w.onDemand("dns", "Extension/dns").autoEnables() },
			func(w *world) { w.named("dns").Spec.Resources[0].AutoEnable = false },
		}, log: "+dns", reported: "AwaitingApproval"},
		{why: "and dropping a dependency", story: steps{
			func(w *world) { w.always("app").dependsOn("base"); w.onDemand("base") },
			func(w *world) { w.named("app").dependsOn() },
		}, log: "+base +app", reported: "AwaitingApproval"},
		{why: "a dependency is not uninstalled from under a release that is left behind", story: steps{
			func(w *world) { w.always("app").dependsOn("base").selects("prod"); w.onDemand("base") }, loseLabel,
			func(w *world) { w.named("app").Spec.Removal.Policy = install.RemovalOrphan },
		}, log: "+base +app ~app", reported: "AwaitingApproval"},
		{why: "but follows one whose removal is approved", story: steps{
			func(w *world) { w.always("app").dependsOn("base").selects("prod"); w.onDemand("base") }, loseLabel, (*world).approve,
		}, log: "+base +app -app -base"},
		{why: "an heir that never comes leaves the release guarded", story: steps{
			func(w *world) { withCNI(w); w.always("heir").releases("cni").selects("dev").deployment = "Pending" },
			func(w *world) { w.Shoot.Labels["env"] = "dev" },
			func(w *world) { w.named("heir").remove() },
		}, log: "+cni", reported: "AwaitingApproval"},
		{why: "a registration can leave its releases behind", story: steps{withCNI, func(w *world) {
			w.named("cni").Spec.Removal.Policy = install.RemovalOrphan
			w.named("cni").remove()
		}}, log: "+cni ~cni"},
		{why: "a deleted registration creates nothing more", story: steps{func(w *world) { w.always("a").remove() }}},
		{why: "a shoot that is orphaned lets go of everything at once", story: steps{withDNS, func(w *world) {
			w.objects[dns], w.unreachable = true, true
			w.always("late")
			w.terminate(fleet.DeletionPolicyOrphan)
		}}, log: "+dns -dns"},
		{why: "a shoot that is uninstalled waits for objects, and keeps their dependencies", story: steps{
			func(w *world) { withDNS(w); w.named("dns").dependsOn("base"); w.always("base"); w.always("other") },
			func(w *world) { w.objects[dns] = true; w.terminate(fleet.DeletionPolicyUninstall) },
		}, log: "+base +other +dns -other", reported: "NeededByDependents Required"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			w := newWorld()
			for _, step := range tc.story {
				if step(w); !w.settle(nil) {
					t.Fatalf("it never settles: %v", w.log)
				}
			}
			var reported []string
			last := w.decide()
			for _, obstacle := range last.Obstacles() {
				reported = append(reported, obstacle.Reason)
			}
			for _, installation := range w.Installations {
				if hold := last.Holds[installation.Name]; hold != nil {
					reported = append(reported, hold.Reason)
				}
			}
			if diff := cmp.Diff([]string{tc.log, tc.reported}, []string{strings.Join(w.log, " "), strings.Join(reported, " ")}); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestAutomaticExtensionStaysWantedUntilItsNextPrimaryArrives(t *testing.T) {
	w := newWorld()
	w.onDemand("old", "Extension/dns").autoEnables().selects("prod")
	w.onDemand("new", "Extension/dns").autoEnables().selects("dev").deployment = "Pending"
	w.settle(nil)
	w.finalizeObjects()
	wanted := func(*demand.Decision) {
		if !slices.ContainsFunc(w.Installations, func(installation install.ControllerInstallation) bool {
			return demand.ExistsFor(&installation, pairOf("Extension/dns"))
		}) {
			t.Fatalf("after %v no installation has the extension as a reason, so its object would be deleted", w.log)
		}
	}
	w.Shoot.Labels["env"] = "dev"
	w.settle(wanted)
	w.named("new").deployment = "Ready"
	w.settle(wanted)
	w.approve()
	w.settle(wanted)
	if diff := cmp.Diff([]string{"+old", "+new", "-old"}, w.log); diff != "" {
		t.Error(diff)
	}
}

// A namespace's deletion may take an installation before its Shoot, whose policy must then still decide.
func TestDeletedInstallationIsNotMarkedOrphan(t *testing.T) {
	w := newWorld()
	w.onDemand("dns", "Extension/dns")
	w.enable("dns")
	w.objects[pairOf("Extension/dns")] = true
	w.settle(nil)
	w.Installations[0].DeletionTimestamp = new(metav1.Now())
	if updates := w.decide().Update; len(updates) > 0 {
		t.Errorf("its deletionPolicy became %q", updates[0].Spec.DeletionPolicy)
	}
}

func TestExplanations(t *testing.T) {
	w := newWorld()
	w.enable("dns", "!mesh")
	w.onDemand("dns", "Extension/dns").dependsOn("certs")
	w.always("certs")
	w.always("elsewhere").selects("dev")
	w.onDemand("mesh", "Extension/mesh")
	w.onDemand("aws", "Infrastructure/aws")
	w.always("a").dependsOn("b")
	w.always("b").dependsOn("c")
	w.always("c").dependsOn("a")
	w.settle(nil)

	got := map[string]string{}
	offers := w.offers()
	decision := demand.Decide(w.State, offers)
	for _, offer := range offers.All() {
		if obstacle := decision.WhyNot(offer); obstacle != nil {
			got[offer.Name()] = obstacle.Message
		}
	}
	for _, installation := range w.Installations {
		for _, reason := range installation.Spec.Reasons {
			got[installation.Spec.Source.Name] += demand.Describe(reason) + ". "
		}
	}
	want := map[string]string{
		"dns":       "the shoot's spec.extensions asks for Extension/dns. ",
		"certs":     "its policy is Always, and it selects the shoot. dns depends on it. ",
		"elsewhere": "its selector asks for env=dev, and the shoot has env=prod",
		"mesh":      "the shoot disables Extension/mesh",
		"aws":       "the shoot has no need of Infrastructure/aws",
		"a":         "dependsOn has a cycle: a → b → c → a; remove one of these",
		"b":         "dependsOn has a cycle: b → c → a → b; remove one of these",
		"c":         "dependsOn has a cycle: c → a → b → c; remove one of these",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLongNamesFitAndNeverCollide(t *testing.T) {
	long := strings.Repeat("x", 62)
	seen := map[string]bool{}
	for _, shoot := range []string{long + "a", long + "b", "a", "a-b"} {
		for _, registration := range []string{long + "a", long + "b", "b-c", "c", "b.c"} {
			release := demand.ReleaseOf(registration, install.HelmSettings{})
			name := demand.InstallationName(shoot, release)
			if problems := slices.Concat(validation.IsDNS1123Label(name), validation.IsDNS1123Label(release.Namespace)); len(problems) > 0 || len(release.Name) > 53 || seen[name] {
				t.Errorf("shoot %s and registration %s give installation %s of release %s: %v", shoot, registration, name, release, problems)
			}
			seen[name] = true
		}
	}
}
