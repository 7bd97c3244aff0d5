package overview

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Read describes the selected shoots of a namespace, or of all if it is empty, and every install.
func Read(ctx context.Context, c client.Reader, namespace string, selector labels.Selector) (*Overview, error) {
	o := objects{filtered: !selector.Empty()}
	if err := c.List(ctx, &o.shoots, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: selector}); err != nil {
		return nil, err
	}
	if err := c.List(ctx, &o.deployments); err != nil {
		return nil, err
	}
	if err := c.List(ctx, &o.registrations); err != nil {
		return nil, err
	}
	for _, list := range []client.ObjectList{&o.installations, &o.buckets, &o.entries} {
		if err := c.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return nil, err
		}
	}
	if err := listInstances(ctx, c, &o.instances); err != nil {
		return nil, err
	}
	return build(&o), nil
}

type objects struct {
	shoots        fleet.ShootList
	deployments   install.ControllerDeploymentList
	registrations install.ControllerRegistrationList
	installations install.ControllerInstallationList
	buckets       install.BackupBucketList
	entries       install.BackupEntryList
	instances     fleet.BlueprintInstanceList
	// filtered means that a selector may have left shoots out.
	filtered bool
}

func build(from *objects) *Overview {
	o := &Overview{Shoots: []Shoot{}, Installs: []Install{}, Services: []Service{}, Problems: []Problem{}, Exceptions: []state.Exception{}}
	shown := map[string]bool{}
	for i := range from.shoots.Items {
		shoot := &from.shoots.Items[i]
		shown[client.ObjectKeyFromObject(shoot).String()] = true
		o.addShoot(shoot)
	}
	deployments := map[string]*install.ControllerDeployment{}
	for i := range from.deployments.Items {
		deployments[from.deployments.Items[i].Name] = &from.deployments.Items[i]
	}
	installations := map[string][]*install.ControllerInstallation{}
	onShoot := map[string][]*install.ControllerInstallation{}
	for i := range from.installations.Items {
		in := &from.installations.Items[i]
		if onShoot[state.ShootOf(in)] = append(onShoot[state.ShootOf(in)], in); in.Spec.Source.Kind == install.KindControllerRegistration && shown[state.ShootOf(in)] {
			installations[in.Spec.Source.Name] = append(installations[in.Spec.Source.Name], in)
		}
	}
	for i := range from.registrations.Items {
		r := &from.registrations.Items[i]
		o.addInstall(r, deployments[r.Spec.Deployment.DeploymentRef.Name], installations[r.Name], shown)
	}
	for i := range from.shoots.Items {
		shoot := &from.shoots.Items[i]
		o.addDemand(shoot)
		o.Exceptions = append(o.Exceptions, state.ExceptionsOn(shoot, onShoot[client.ObjectKeyFromObject(shoot).String()], time.Now())...)
	}
	o.addBackups(from, shown)
	o.addInstances(from, shown)
	o.addServices(from.installations.Items, shown)
	o.Ready = len(o.Problems) == 0
	return o
}

const tenancyReleased = "Released"

func tenancyOf(shoot *fleet.Shoot) string {
	if held := state.TenancyOf(shoot); held != "" {
		return string(held)
	}
	if _, released := shoot.Annotations[fleet.AnnotationReleased]; released {
		return tenancyReleased
	}
	return ""
}

func (o *Overview) addShoot(shoot *fleet.Shoot) {
	verdict := state.OfShoot(shoot)
	o.Shoots = append(o.Shoots, Shoot{
		Namespace: shoot.Namespace, Name: shoot.Name, Ready: verdict.State == state.Ready, Verdict: verdict,
		KubernetesVersion: shoot.Status.KubernetesVersion, Labels: labels.Merge(nil, shoot.Labels), Tenancy: tenancyOf(shoot), ReadOnly: shoot.IsReadOnly(),
		DeletedAt: shoot.DeletionTimestamp,
	})
	if verdict.State != state.Ready {
		o.Problems = append(o.Problems, Problem{Shoot: client.ObjectKeyFromObject(shoot).String(), Verdict: verdict})
	}
}

// addInstall takes a nil deployment if there is none.
func (o *Overview) addInstall(r *install.ControllerRegistration, d *install.ControllerDeployment, installations []*install.ControllerInstallation, shown map[string]bool) {
	verdict, fromShoots := state.OfInstall(r, d)
	entry := Install{
		Name: r.Name, Ready: verdict.State == state.Ready, Verdict: verdict,
		Policy: r.Spec.Deployment.Policy, Selector: state.SelectorText(r.Spec.Deployment.ShootSelector), Shoots: r.Status.Shoots, Releases: []Release{},
		Rollout: r.Status.Rollout, RolloutPaused: common.HasFlag(r, install.AnnotationRolloutPaused),
	}
	var revision *common.Reference
	if d != nil {
		entry.Chart, revision = d.Status.Chart, d.Status.RevisionRef
	}

	var problems []Problem
	back := map[string]bool{}
	for _, in := range installations {
		own, isBehind := state.OfRelease(in, r, revision)
		// The install's own line says why some are behind, once for all of them.
		release := describeRelease(in, own)
		fromShoots = fromShoots && !isBehind
		back[release.Shoot] = isBehind && own.Reason == state.ReasonNotUpdated && r.Status.Rollout.Phase == install.PhaseRolledBack
		entry.Releases = append(entry.Releases, release)
		if !release.Ready && release.Reason != state.ReasonNotUpdated {
			problems = append(problems, Problem{Install: r.Name, Shoot: release.Shoot, Verdict: release.Verdict, WantedVersion: release.WantedVersion, RunningVersion: release.RunningVersion})
		}
	}
	// A conflict with another registration has no installation. What failed on a shoot that is back is history.
	for _, f := range r.Status.Failures {
		if shown[f.Shoot] && !back[f.Shoot] && !slices.ContainsFunc(problems, func(p Problem) bool {
			return p.Shoot == f.Shoot && (p.State == state.Failed || p.State == state.Deleting)
		}) {
			problems = append(problems, Problem{Install: r.Name, Shoot: f.Shoot, Verdict: state.Verdict{State: state.Failed, Reason: f.Reason, Message: f.Message}})
		}
	}
	slices.SortStableFunc(entry.Releases, func(a, b Release) int { return cmp.Compare(a.Shoot, b.Shoot) })
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Shoot, b.Shoot) })

	counts := r.Status.Shoots
	if explained := fromShoots && len(problems) >= max(1, int(counts.Failed+counts.Progressing)); !entry.Ready && !explained {
		o.Problems = append(o.Problems, Problem{Install: r.Name, Verdict: verdict})
	}
	o.Problems = append(o.Problems, problems...)
	o.Installs = append(o.Installs, entry)
}

func describeRelease(in *install.ControllerInstallation, verdict state.Verdict) Release {
	release := Release{Shoot: state.ShootOf(in), Namespace: in.Spec.Release.Namespace, Name: in.Spec.Release.Name, Ready: verdict.State == state.Ready, Verdict: verdict}
	if in.Status.Wanted != nil {
		release.WantedVersion = in.Status.Wanted.Version
	}
	if running := in.Status.Running; running != nil {
		release.RunningVersion, release.HelmRevision = running.Version, running.HelmRevision
	}
	return release
}
