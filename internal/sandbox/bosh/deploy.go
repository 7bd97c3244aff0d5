package bosh

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// rollout is a deploy in progress.
type rollout struct {
	*run
	plan *plan
	// target is the deployment's record, which changes step by step.
	target *deployment
}

func (r *run) deploy(d *deployment) error {
	defer func() { d.planned = nil }()
	o := rollout{run: r, target: d, plan: &plan{state: r.state, deployment: d}}
	err := r.stage("Preparing deployment", step{"Preparing deployment", o.prepare}, step{"Rendering templates", o.plan.renderTemplates})
	if err != nil || r.Input.DryRun {
		return err
	}
	return inTurn(o.createVMs, o.deleteUnneeded, o.updateGroups, o.persist, o.postDeploy)
}

func (o rollout) prepare() error {
	d := o.target
	err := o.plan.build(o.Input)
	// Even a deploy that fails keeps these in use, until one succeeds.
	d.Releases, d.Stemcells = withArchives(d.Releases, o.plan.releases), withArchives(d.Stemcells, o.plan.stemcells)
	if err != nil {
		return err
	}
	for _, g := range o.plan.groups {
		d.planned = append(d.planned, g.instances...)
	}
	return o.plan.generateVariables()
}

func (o rollout) createVMs() error {
	var steps []step
	for _, planned := range o.target.planned {
		if find(o.target.Instances, planned.ID) == nil {
			steps = append(steps, step{planned.String(), func() error {
				planned.VM = newVM()
				o.target.Instances = append(o.target.Instances, new(*planned))
				slices.SortFunc(o.target.Instances, func(a, b *instance) int { return cmp.Or(strings.Compare(a.Group, b.Group), byIndex(a, b)) })
				return nil
			}})
		}
	}
	return o.stage("Creating missing vms", steps...)
}

func (o rollout) deleteUnneeded() error {
	return o.stage("Deleting unneeded instances", o.target.deletions(o.target.planned)...)
}

// deletions returns a step for each instance that is not to be kept.
func (d *deployment) deletions(keep []*instance) []step {
	var steps []step
	for _, doomed := range d.Instances {
		if find(keep, doomed.ID) == nil {
			steps = append(steps, step{doomed.String(), func() error {
				take(&d.Instances, func(i *instance) bool { return i == doomed })
				return nil
			}})
		}
	}
	return steps
}

func (o rollout) updateGroups() error {
	for _, g := range o.plan.groups {
		var steps []step
		digest := g.digest()
		for _, planned := range g.instances {
			current := find(o.target.Instances, planned.ID)
			moved := !maps.Equal(current.Addresses, planned.Addresses)
			if current.Applied == digest && current.Running && !moved && !o.Input.Recreate {
				continue
			}
			name := planned.String()
			if len(steps) < g.Update.canaries(len(g.instances)) {
				name += " (canary)"
			}
			steps = append(steps, step{name, func() error {
				if moved || o.Input.Recreate {
					current.VM = newVM()
				}
				current.Addresses, current.Disk, current.Applied = planned.Addresses, g.disk, digest
				return g.startJobs(current)
			}})
		}
		if err := o.taggedStage("Updating instance", []string{g.Name}, steps); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) startJobs(i *instance) error {
	var failed []string
	i.Processes = nil
	for _, job := range g.Jobs {
		state := "running"
		if job.broken() {
			state, failed = "failing", append(failed, job.Name)
		}
		i.Processes = append(i.Processes, process{job.Name, state})
	}
	if i.Running = len(failed) == 0; !i.Running {
		return fail(codeJobNotRunning, "'%s' is not running after update. Review logs for failed jobs: %s", i, strings.Join(failed, ", "))
	}
	return nil
}

func (o rollout) persist() error {
	d := o.target
	d.Manifest, d.CloudConfigs, d.Providers = o.Input.Manifest, configIDs(o.Input.CloudConfigs), o.plan.providers
	d.Releases, d.Stemcells = withArchives(nil, o.plan.releases), withArchives(nil, o.plan.stemcells)
	return nil
}

func (o rollout) postDeploy() error {
	faults := &o.server.faults
	if faults.failPostDeploy == 0 {
		return nil
	}
	faults.failPostDeploy--
	return fail(codeRemoteException, "Action Failed get_task: Task %s result: 1 of 1 post-deploy scripts failed.", newUUID())
}

// deleteDeployment does not care who consumes the deployment's links.
func (r *run) deleteDeployment(d *deployment) error {
	if err := r.stage("Deleting instances", d.deletions(nil)...); err != nil {
		return err
	}
	return r.stage("Removing deployment artifacts", step{"Destroying deployment", func() error {
		delete(r.state.Deployments, d.Name)
		return nil
	}})
}
