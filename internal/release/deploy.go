package release

import (
	"context"

	"helm.sh/helm/v4/pkg/action"
	"helm.sh/helm/v4/pkg/kube"
	helmrelease "helm.sh/helm/v4/pkg/release"
	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/charts"
)

// Content is what a release is made from.
type Content struct {
	Chart   *charts.Loaded
	Values  map[string]any
	Patches []install.Patch
	// Digest covers all three. It becomes Record.Applied.
	Digest string
}

// Deployed is the result of an install or upgrade.
type Deployed struct {
	Running install.RunningRelease
	// Objects are as the shoot returned them.
	Objects []Live
}

// Deploy installs or upgrades a release, whatever state its history is in, and
// returns when its hooks have run. It never uninstalls. The caller has checked that the release is the slot's, or may be adopted.
func (s *Shoot) Deploy(ctx context.Context, slot Slot, history History, content Content) (*Deployed, error) {
	o, err := s.begin(ctx, slot, history)
	if err != nil {
		return nil, err
	}
	defer o.leave()
	return o.deploy(slot, content)
}

func (o *operation) deploy(slot Slot, content Content) (*Deployed, error) {
	err := o.loadCRDs(content)
	if err != nil {
		return nil, o.explain(err, RenderFailed)
	}
	if slot.Adopts(o.history) {
		err = o.beginAdoption(slot)
	}
	if err == nil {
		err = o.failUnfinished()
	}
	if err == nil {
		err = o.loadEarlier()
	}
	if err == nil {
		o.noteNamespace()
		err = o.refuseStrays()
	}
	if err != nil {
		return nil, o.explain(err, ApplyFailed)
	}

	labels := map[string]string{installationLabel: slot.Installation, appliedLabel: content.Digest}
	result, err := o.installOrUpgrade(content, labels, o.adoption != nil)
	if err != nil && !o.writing && o.adoption == nil {
		adoptable, conflict := o.findConflict()
		if conflict != nil {
			return nil, conflict
		}
		if adoptable {
			result, err = o.installOrUpgrade(content, labels, true)
		}
	}
	switch {
	case err != nil && o.writing:
		return nil, o.explain(err, ApplyFailed)
	case err != nil:
		return nil, o.explain(err, RenderFailed)
	case o.history.Last().Status != common.StatusDeployed:
		// An install only logs this.
		return nil, failure(Interrupted, "the release was applied, but its record could not be marked deployed")
	}

	release, _ := result.(*releasev1.Release)
	deployed := &Deployed{Running: runningOf(release)}
	for _, object := range o.built[release.Manifest] {
		deployed.Objects = append(deployed.Objects, o.applied[object.ID()])
	}
	return deployed, nil
}

// The actions get no context: on its end they would return while still writing. The transport stops them instead.
func (o *operation) installOrUpgrade(content Content, labels map[string]string, adopt bool) (helmrelease.Releaser, error) {
	if o.history.Running() == nil {
		// Until one install has succeeded, each try is an install, so that its hooks run.
		install := action.NewInstall(o.configuration())
		install.ReleaseName, install.Namespace, install.Labels = o.release.Name, o.release.Namespace, labels
		install.Replace, install.SkipCRDs, install.TakeOwnership = true, true, adopt
		install.WaitStrategy, install.Timeout = kube.HookOnlyStrategy, o.hookTimeout()
		if install.PostRenderer = o.postRenderer(content); o.adoption != nil {
			o.adoption.disableHooks = &install.DisableHooks
		}
		return install.Run(o.chartOf(content), content.Values)
	}
	upgrade := action.NewUpgrade(o.configuration())
	upgrade.Namespace, upgrade.Labels = o.release.Namespace, labels
	// Without ResetValues, empty values would mean the old ones.
	upgrade.ResetValues, upgrade.ServerSideApply, upgrade.TakeOwnership = true, "true", adopt
	upgrade.WaitStrategy, upgrade.Timeout = kube.HookOnlyStrategy, o.hookTimeout()
	if upgrade.PostRenderer = o.postRenderer(content); o.adoption != nil {
		o.adoption.disableHooks = &upgrade.DisableHooks
	}
	return upgrade.Run(o.release.Name, o.chartOf(content), content.Values)
}

func runningOf(release *releasev1.Release) install.RunningRelease {
	return install.RunningRelease{Name: release.Chart.Metadata.Name, Version: release.Chart.Metadata.Version, HelmRevision: int32(release.Version)}
}

// failUnfinished closes the record of an action that was cut off, which Helm would take for one still running.
func (o *operation) failUnfinished() error {
	last := o.history.Last()
	if last == nil || !last.Unfinished() {
		return nil
	}
	release, err := o.records.load(*last)
	if err != nil {
		return err
	}
	if release.Info.Status != last.Status {
		return failure(Interrupted, "somebody else changed the release meanwhile")
	}
	release.SetStatus(common.StatusFailed, "Interrupted while "+last.Status.String())
	return o.records.Update(last.secret, release)
}

// loadEarlier gathers the objects of the running release and of every attempt since.
// Helm looks at only one record, and so forgets what a failed attempt made.
func (o *operation) loadEarlier() error {
	for _, record := range o.history.sinceLastSuccess() {
		release, err := o.records.load(record)
		if err != nil {
			return err
		}
		objects, err := o.parseExisting(release.Manifest)
		if CauseOf(err) == RenderFailed {
			continue
		} else if err != nil {
			return err
		}
		o.earlier = append(o.earlier, objects...)
		if record.Status == common.StatusDeployed {
			o.running = objects
		}
		if running := o.history.Running(); running != nil && running.Version == record.Version {
			for _, object := range objects {
				o.previous[object.ID().versionless()] = object
			}
		}
	}
	return nil
}

// startWriting runs when Helm has rendered and checked a release, and is about to store it.
func (o *operation) startWriting(release *releasev1.Release) error {
	if o.keepCRDs {
		if err := o.passOverCRDs(release); err != nil {
			return err
		}
	}
	o.writing = true
	if o.rehearsal != nil {
		o.rehearsal.release = release
		return errRehearsed
	}
	if o.adoption != nil {
		if err := o.moveStrays(); err != nil {
			return err
		}
	}
	return o.applyCRDs(o.built[release.Manifest])
}
