package doctor

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/tenancy"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	resourceDirectors = "directors.bosh.trellis.dev"
	resourceInstances = "crossplaneinstances.services.trellis.dev"
	resourceBindings  = "shootbindings.fleet.trellis.dev"

	// The reasons of findings: the hub cannot finish, or it waits for another object, which is the one to mend.
	reasonBlocked = "DeletionBlocked"
	reasonWaits   = "DeletionWaits"
)

// remedy is the documented way to end a deletion. None removes a finalizer of the hub's.
type remedy struct {
	reason string
	// cause has KIND for the object's.
	cause, fix string
	commands   []string
}

func (d deletion) isHubs() bool {
	return slices.ContainsFunc(d.object.GetFinalizers(), func(finalizer string) bool {
		return finalizer == common.Finalizer || strings.HasPrefix(finalizer, fleet.ServiceFinalizerPrefix)
	})
}

func (d deletion) kubectl(verb string, args ...string) []string {
	return []string{d.on.kubectl(verb, d.kind.crd.Name, client.ObjectKeyFromObject(d.object), args...)}
}

func (d deletion) patch(spec string) []string {
	return d.kubectl("patch", "--type", "merge", "-p", `{"spec":`+spec+`}`)
}

// remedyFor rules out what holds any kind, before it suggests giving something up.
func (e *exam) remedyFor(d deletion) remedy {
	switch {
	case !d.isHubs():
		return foreignFinalizers(d)
	case e.hubIsDown():
		return remedy{"NoHub", "only a running hub releases its finalizer", "Start the hub.", nil}
	case e.hub.certain && !e.hub.runs(d.kind.part):
		return remedy{"PartOff", "the hub runs without " + d.kind.part + ", whose controller releases the finalizer", "Enable that part until its objects are gone.", nil}
	case d.verdict().State == state.Paused:
		return remedy{"Paused", "the KIND is paused", "End the pause.", d.kubectl("annotate", common.AnnotationPaused+"-")}
	}
	if shoot := e.shootOf(d.object); shoot != nil {
		key := client.ObjectKeyFromObject(shoot)
		// A pause holds no revocation of access.
		if _, isAccess := d.object.(*fleet.AccessRequest); !isAccess && common.HasFlag(shoot, common.AnnotationPaused) && !isBinding(d.object) {
			return remedy{"Paused", "the Shoot of the KIND is paused", "End the pause.", []string{e.platform.kubectl("annotate", resourceShoots, key, common.AnnotationPaused+"-")}}
		}
		if slices.Contains([]string{"ShootNotReady", "RevocationPending", "Disconnecting"}, d.verdict().Reason) {
			return e.abandon(key, "the hub cannot undo the KIND in its shoot")
		}
	}
	return e.remedyByKind(d)
}

func isBinding(object client.Object) bool {
	_, is := object.(*fleet.ShootBinding)
	return is
}

func foreignFinalizers(d deletion) remedy {
	var steps []string
	for _, finalizer := range d.object.GetFinalizers() {
		// The test fails the patch if the list has changed since.
		steps = append(steps, fmt.Sprintf(`{"op":"test","path":"/metadata/finalizers/0","value":%q},{"op":"remove","path":"/metadata/finalizers/0"}`, finalizer))
	}
	return remedy{"ForeignFinalizer", "the hub is done with the KIND, and another controller's finalizer holds it",
		"Get that controller to run. Only if it is gone for good, remove its finalizer, which skips its clean-up.",
		d.kubectl("patch", "--type", "json", "-p", "["+strings.Join(steps, ",")+"]")}
}

// shootOf returns the Shoot in which an object has to be undone, or nil.
func (e *exam) shootOf(object client.Object) *fleet.Shoot {
	key := client.ObjectKey{Namespace: object.GetNamespace()}
	switch o := object.(type) {
	case *install.ControllerInstallation:
		key.Name = o.Spec.ShootRef.Name
	case *fleet.AccessRequest:
		key.Name = o.Spec.ShootRef.Name
	case *install.BackupBucket:
		key.Name = o.Spec.ShootRef.Name
	case *install.BackupEntry:
		key.Name = o.Spec.ShootRef.Name
	case *services.CrossplaneInstance:
		key = o.Spec.ShootRef.Key()
	case *fleet.ShootBinding:
		if o.Spec.Seat != nil {
			key = o.Spec.Seat.ShootRef.Key()
		}
	}
	shoots, _ := e.shoots() // Without them, the remedy is that of the kind.
	if i := slices.IndexFunc(shoots, func(s fleet.Shoot) bool { return s.Name == key.Name && s.Namespace == key.Namespace }); i >= 0 {
		return &shoots[i]
	}
	return nil
}

func (e *exam) abandon(shoot client.ObjectKey, cause string) remedy {
	return remedy{reasonBlocked, cause,
		"Mend what blocks it. Only if the cluster is gone for good, abandon the Shoot: the hub then lets go of all that is deleted there, and its releases, accounts and data stay.",
		[]string{e.platform.kubectl("annotate", resourceShoots, shoot, fleet.AnnotationAbandon+"=true", "--overwrite")}}
}

func (e *exam) orphanCrossplane(instance string) remedy {
	return remedy{reasonBlocked, "Crossplane cannot be removed from the shoot of the KIND", "Delete the managed resources that the message names. Or let go, and leave Crossplane running there.",
		[]string{e.platform.kubectl("annotate", resourceInstances, client.ObjectKey{Name: instance}, services.AnnotationRemoval+"="+services.RemovalOrphan, "--overwrite")}}
}

func (e *exam) remedyByKind(d deletion) remedy {
	name, reason := d.object.GetName(), d.verdict().Reason
	abandonIt := d.kubectl("annotate", fleet.AnnotationAbandon+"=true", "--overwrite")
	list := func(args ...string) []string {
		return []string{e.platform.command("kubectl", append([]string{"get"}, args...)...)}
	}
	waits := func(whom, fix string, commands []string) remedy {
		return remedy{reasonWaits, "the KIND waits for " + whom, fix, commands}
	}
	const followsThem = "It goes once that is done. If that is stuck too, it has a finding of its own."

	switch object := d.object.(type) {
	case *fleet.Shoot:
		return e.abandon(client.ObjectKeyFromObject(object), "the hub cannot finish with the cluster of the KIND")
	case *install.ControllerInstallation:
		return remedy{reasonBlocked, "the release of the KIND cannot be uninstalled", "Mend what blocks it. Or let go, and leave the release as it is.", d.patch(`{"deletionPolicy":"Orphan"}`)}
	case *install.ControllerRegistration:
		if object.Status.Removals != nil {
			return remedy{"AwaitingApproval", "the releases of the KIND keep running until their removal is approved",
				"Approve it; this lists the releases and asks. To leave them running instead: `trellis uninstall NAME --orphan`.",
				[]string{e.platform.command("trellis", "rollout", "approve", name, "--removals")}}
		}
		return waits("the removal of its releases", followsThem+" No removal begins on a Shoot that is paused.", []string{e.platform.command("trellis", "status", "-A")})
	case *install.ControllerDeployment:
		return waits("the installations that run it", "Uninstall the registrations that refer to it, or point them at another.", list("controllerregistrations.install.trellis.dev"))
	case *install.BackupBucket, *install.BackupEntry:
		if reason == "HasEntries" {
			return waits("its BackupEntries", "Delete them, which destroys their data if their policy is Delete.", list("backupentries.install.trellis.dev", "-n", object.GetNamespace()))
		}
		return remedy{reasonBlocked, "the controller in the shoot has not finished with the KIND", "Mend what it reports. Or keep what is left of the data, which spares it the work.", d.patch(`{"deletionPolicy":"Retain"}`)}
	case *fleet.ShootClass:
		return waits("the claims that have its shoots", "Have the tenants delete their claims. Deleting a ShootBinding takes the shoot from its tenant.", list(resourceBindings, "-l", tenancy.LabelClass+"="+name))
	case *fleet.ShootBinding:
		if reason == "RemovingServices" && slices.Contains(object.Finalizers, services.BindingFinalizer) {
			return e.orphanCrossplane(name)
		}
	case *services.CrossplaneInstance:
		return e.orphanCrossplane(name)
	case *services.ProviderConfig:
		return waits("the Crossplanes that use it", "Have the tenants delete their Crossplanes or claims.", list(resourceInstances))
	case *fleet.ShootClaim:
		return waits("its ShootBinding on the platform", followsThem, list(resourceBindings))
	case *fleet.AccessClaim:
		return waits("the revocation of its AccessRequest on the platform", followsThem, list(resourceAccessRequests, "-A"))
	case *services.Crossplane:
		return waits("its CrossplaneInstance on the platform", followsThem, list(resourceInstances))
	case *fleet.BlueprintInstance:
		return waits("its claim or its cluster", "It stays while its claim has the cluster. To let go of a cluster that cannot be deleted, abandon its Shoot and its machines.",
			list(resourceShoots+",baremetalmachines.infrastructure.trellis.dev", "-n", name))
	case *infrastructure.BareMetalCluster:
		return waits("its machines", followsThem, list("baremetalmachines.infrastructure.trellis.dev", "-n", object.Namespace))
	case *infrastructure.BareMetalMachine:
		return remedy{reasonBlocked, "the host of the KIND is not deprovisioned", "Mend the host. Only if it is dead, abandon the machine: the host stays claimed until you remove its consumerRef.", abandonIt}
	case *bosh.Director, *bosh.Compilation:
		return remedy{reasonBlocked, "the KIND is still needed, or the Director does not answer", "Delete what the message names. Only if the Director is dead, abandon this: whatever is on it stays.", abandonIt}
	}
	if d.kind.crd.Spec.Group == bosh.GroupVersion.Group {
		return remedy{reasonBlocked, "the KIND is still needed, or the Director does not answer", "Delete what the message names. If the Director is dead, delete and abandon that, which frees its tenants' objects.", list(resourceDirectors)}
	}
	return remedy{reasonBlocked, "the hub has not finished with the KIND", "Mend what the message names.", d.kubectl("describe")}
}
