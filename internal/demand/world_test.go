package demand_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// world is one shoot and the registrations around it, with a model of what the rollout and the installer do to installations.
type world struct {
	demand.State
	registrations []*registration
	// objects are the pairs of which the shoot holds an object.
	objects map[install.Pair]bool
	// unready names the sources whose installations never get ready.
	unready     map[string]bool
	unreachable bool
	// log has a line for each installation that was created, handed over or deleted.
	log []string
}

type registration struct {
	install.ControllerRegistration
	release string
	// deployment is Ready, Stalled, Pending or Missing.
	deployment string
}

func newWorld() *world {
	w := &world{objects: map[install.Pair]bool{}, unready: map[string]bool{}}
	w.Shoot = &fleet.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: "fleet", Name: "eu-1", Labels: map[string]string{"env": "prod"}, CreationTimestamp: metav1.NewTime(epoch)},
		Spec:       fleet.ShootSpec{Trust: fleet.TrustOperator, DeletionPolicy: fleet.DeletionPolicyOrphan},
	}
	return w
}

func pairOf(text string) install.Pair {
	kind, pairType, _ := strings.Cut(text, "/")
	return install.Pair{Kind: kind, Type: pairType}
}

// register adds a registration that is younger than all before it.
func (w *world) register(name string, policy install.DeploymentPolicy, pairs ...string) *registration {
	r := &registration{release: name, deployment: "Ready"}
	r.Name, r.CreationTimestamp = name, metav1.NewTime(epoch.Add(time.Duration(len(w.registrations))*time.Second))
	r.Spec.Deployment = install.RegistrationDeployment{DeploymentRef: common.Reference{Name: name}, Policy: policy, Trust: []fleet.Trust{fleet.TrustOperator}}
	for _, pair := range pairs {
		r.Spec.Resources = append(r.Spec.Resources, install.ServedResource{Pair: pairOf(pair)})
	}
	w.registrations = append(w.registrations, r)
	return r
}

func (w *world) always(name string, pairs ...string) *registration {
	return w.register(name, install.PolicyAlways, pairs...)
}

func (w *world) onDemand(name string, pairs ...string) *registration {
	return w.register(name, install.PolicyOnDemand, pairs...)
}

func (r *registration) selects(env string) *registration {
	r.Spec.Deployment.ShootSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"env": env}}
	return r
}

func (r *registration) dependsOn(names ...string) *registration {
	r.Spec.DependsOn = nil
	for _, name := range names {
		r.Spec.DependsOn = append(r.Spec.DependsOn, common.Reference{Name: name})
	}
	return r
}

func (r *registration) releases(name string) *registration {
	r.release = name
	return r
}

func (r *registration) secondary() *registration {
	r.Spec.Resources[0].Primary = new(false)
	return r
}

func (r *registration) autoEnables() *registration {
	r.Spec.Resources[0].AutoEnable = true
	return r
}

func (r *registration) pause() { r.Annotations = map[string]string{common.AnnotationPaused: "true"} }

func (r *registration) remove() { r.DeletionTimestamp = new(metav1.NewTime(epoch)) }

func (r *registration) offer() *demand.Offer {
	settings := install.HelmSettings{Namespace: "apps", ReleaseName: r.release}
	deployment := &install.ControllerDeployment{ObjectMeta: metav1.ObjectMeta{Generation: 1}}
	deployment.Spec.Helm.HelmSettings = settings
	revision := &install.DeploymentRevision{}
	revision.Spec.Helm.HelmSettings = settings
	switch r.deployment {
	case "Missing":
		deployment, revision = nil, nil
	case "Pending":
		revision = nil
	default:
		deployment.Status.Conditions = []metav1.Condition{{Type: r.deployment, Status: metav1.ConditionTrue, ObservedGeneration: 1, LastTransitionTime: metav1.NewTime(epoch.Add(time.Hour))}}
	}
	return demand.NewOffer(&r.ControllerRegistration, deployment, revision)
}

func (w *world) enable(types ...string) {
	w.Shoot.Spec.Extensions = nil
	for _, extensionType := range types {
		name, disabled := strings.CutPrefix(extensionType, "!")
		w.Shoot.Spec.Extensions = append(w.Shoot.Spec.Extensions, fleet.Extension{Type: name, Disabled: disabled})
	}
}

func (w *world) addBucket(name, shoot, providerType string) {
	bucket := install.BackupBucket{ObjectMeta: metav1.ObjectMeta{Name: name}}
	bucket.Spec.ShootRef.Name, bucket.Spec.Provider.Type = shoot, providerType
	w.Buckets = append(w.Buckets, bucket)
}

func (w *world) addEntry(bucket string) {
	entry := install.BackupEntry{}
	entry.Spec.ShootRef.Name, entry.Spec.BucketRef.Name = w.Shoot.Name, bucket
	w.Entries = append(w.Entries, entry)
}

func (w *world) terminate(policy fleet.DeletionPolicy) {
	w.Shoot.Spec.DeletionPolicy, w.Shoot.DeletionTimestamp = policy, new(metav1.NewTime(epoch))
}

// approve approves the removals that are held now.
func (w *world) approve() {
	for i := range w.Installations {
		if installation := &w.Installations[i]; installation.Spec.Removal != nil {
			installation.Annotations = map[string]string{install.AnnotationApproveRemoval: installation.Spec.Removal.Token}
		}
	}
}

func (w *world) offers() demand.Offers {
	var offers []*demand.Offer
	for _, r := range w.registrations {
		offers = append(offers, r.offer())
	}
	return demand.NewOffers(offers...)
}

func (w *world) decide() *demand.Decision { return demand.Decide(w.State, w.offers()) }

func (w *world) index(name string) int {
	return slices.IndexFunc(w.Installations, func(installation install.ControllerInstallation) bool { return installation.Name == name })
}

// carryOut applies a decision as the API server would, and reports whether it held anything to do.
func (w *world) carryOut(d *demand.Decision) bool {
	w.Now = w.Now.Add(time.Second)
	installations := slices.Clone(w.Installations)
	for _, created := range d.Create {
		created.Generation = 1
		installations = append(installations, *created)
		w.log = append(w.log, "+"+created.Spec.Source.Name)
	}
	for _, updated := range d.Update {
		i := w.index(updated.Name)
		if was := installations[i].Spec.Source.Name; was != updated.Spec.Source.Name {
			w.log = append(w.log, was+">"+updated.Spec.Source.Name)
		}
		installations[i] = *updated
		installations[i].Generation++
	}
	for _, deleted := range d.Delete {
		i := w.index(deleted.Name)
		installations[i].DeletionTimestamp = new(metav1.NewTime(epoch))
		installations[i].Generation++
		w.log = append(w.log, map[bool]string{false: "-", true: "~"}[deleted.Spec.DeletionPolicy == fleet.DeletionPolicyOrphan]+deleted.Spec.Source.Name)
	}
	w.Installations = installations
	return len(d.Create)+len(d.Update)+len(d.Delete) > 0
}

func (w *world) holdsObjectsOf(installation *install.ControllerInstallation) bool {
	return slices.ContainsFunc(installation.Spec.Serves, func(duty install.Duty) bool { return w.objects[duty.Pair] })
}

// report plays the rollout and the installer, and reports whether they changed anything.
func (w *world) report() (changed bool) {
	before := fmt.Sprint(w.statuses())
	w.Installations = slices.DeleteFunc(slices.Clone(w.Installations), func(installation install.ControllerInstallation) bool {
		orphan := installation.Spec.DeletionPolicy != fleet.DeletionPolicyUninstall || w.Shoot.DeletionTimestamp != nil && w.Shoot.Spec.DeletionPolicy == fleet.DeletionPolicyOrphan
		return installation.DeletionTimestamp != nil && (orphan || !w.unreachable && !w.holdsObjectsOf(&installation))
	})
	for i := range w.Installations {
		installation := &w.Installations[i]
		installation.Spec.RevisionRef, installation.Status.Conditions = &common.Reference{Name: "revision"}, nil
		set := func(conditionType string, holds bool) {
			status := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[holds]
			installation.Status.Conditions = append(installation.Status.Conditions, metav1.Condition{Type: conditionType, Status: status, ObservedGeneration: installation.Generation})
		}
		set(common.ConditionReady, !w.unreachable && !w.unready[installation.Spec.Source.Name])
		if demand.ServesObjects(installation) {
			set(install.ConditionRequired, w.unreachable || w.holdsObjectsOf(installation))
		}
	}
	return before != fmt.Sprint(w.statuses())
}

func (w *world) statuses() (all [][]metav1.Condition) {
	for _, installation := range w.Installations {
		all = append(all, installation.Status.Conditions)
	}
	return all
}

// finalizeObjects plays the extension controllers: what is needed and served has an object, and what is not needed has none.
func (w *world) finalizeObjects() {
	needed := map[install.Pair]bool{}
	for _, need := range demand.Needs(w.State, w.offers()) {
		needed[need.Pair] = true
		for i := range w.Installations {
			if need.Kind == extensions.KindExtension && demand.Serves(&w.Installations[i], need.Pair) {
				w.objects[need.Pair] = true
			}
		}
	}
	maps.DeleteFunc(w.objects, func(pair install.Pair, _ bool) bool { return !needed[pair] })
}

const maxRounds = 60

// settle runs until nothing changes, checking each decision first, and reports whether that happened.
func (w *world) settle(check func(*demand.Decision)) bool {
	for range maxRounds {
		d := w.decide()
		if check != nil {
			check(d)
		}
		if acted, reported := w.carryOut(d), w.report(); !acted && !reported {
			return true
		}
	}
	return false
}

func (w *world) sources() []string {
	var names []string
	for _, installation := range w.Installations {
		names = append(names, installation.Spec.Source.Name)
	}
	slices.Sort(names)
	return names
}
