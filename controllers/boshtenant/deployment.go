package boshtenant

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/bosh/tasks"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const reasonNotFound = "ReferentNotFound"

type deploymentHandler struct{ *controller }

func setupDeployments(manager mcmanager.Manager, options Options) error {
	h := deploymentHandler{newController(manager, options, "deployment", &bosh.DeploymentList{})}
	reconciler.For(h.Controller, &bosh.Deployment{}, h, nil)
	h.watchHolders()
	h.Watch(&bosh.Role{}, h.usersOf(manifest.KindRole))
	for _, kind := range teamKinds {
		h.Watch(kind.object, h.usersOf(kind.name), reconciler.IntentOrReadyChanged)
	}
	return h.Register(options.Workers)
}

func (h deploymentHandler) usersOf(kind string) reconciler.Mapper {
	return func(ctx context.Context, changed client.Object) (keys []types.NamespacedName) {
		n, err := readUsers(ctx, h.Client, changed.GetNamespace())
		logFailure(ctx, err)
		for _, d := range n.Deployments {
			if slices.Contains(n.Uses(d), manifest.Ref(kind, changed.GetName())) {
				keys = append(keys, client.ObjectKeyFromObject(d))
			}
		}
		return keys
	}
}

// pass is one over a Deployment.
type pass struct {
	*controller
	session
	object    *bosh.Deployment
	record    bosh.Record
	member    *directors.Member
	namespace manifest.Namespace
	// vanished is set once the Director has said that it lacks what was deployed.
	vanished bool
}

// run sees the open task to its end, whatever the object says by now, and only then takes the next step.
func (h deploymentHandler) run(ctx context.Context, p *pass, next func() reconciler.Outcome) reconciler.Outcome {
	member, d, outcome := h.joined(ctx, p.object.Namespace)
	if !outcome.IsDone() {
		return outcome
	}
	return h.asTeam(ctx, member, d, func(s session) reconciler.Outcome {
		if p.session, p.member = s, member; tasks.IsOpen(p.record) {
			if outcome := p.follow(ctx); !outcome.IsDone() {
				return outcome
			}
		}
		return next()
	})
}

func (h deploymentHandler) begin(d *bosh.Deployment) *pass {
	p := &pass{controller: h.controller, object: d, record: tasks.RecordOf(d)}
	d.Status.DeploymentName = p.record.DeploymentName
	// The pass that stored the record may not have lived to write status.
	if p.record.Action != "" {
		d.Status.Record, d.Status.Task = new(p.record), cmp.Or(p.record.Task, d.Status.Task)
	}
	return p
}

func (h deploymentHandler) Reconcile(ctx context.Context, d *bosh.Deployment) reconciler.Outcome {
	p := h.begin(d)
	var err error
	if p.namespace, err = readNamespace(ctx, h.Client, d.Namespace); err != nil {
		return tenancy.Hide(ctx, err)
	}
	built, err := p.namespace.Build(d)
	if err != nil {
		unbuilt := reconciler.Stalled(reasonInvalid, "%s", err)
		if _, missing := errors.AsType[manifest.MissingError](err); missing {
			unbuilt = reconciler.Waiting(reasonNotFound, "%s", err)
		}
		if !tasks.IsOpen(p.record) {
			return unbuilt
		}
		return h.run(ctx, p, func() reconciler.Outcome { return unbuilt })
	}
	goal := tasks.Deploy(d, p.namespace, built)
	outcome := h.run(ctx, p, func() reconciler.Outcome { return p.deploy(ctx, goal, built.Text) })
	if tasks.IsFor(p.record, goal) && p.record.Result == bosh.ResultDone && !p.vanished {
		return stillReady(d, outcome)
	}
	if outcome.IsSilent() && isReady(d) {
		return reconciler.Waiting("Pending", "a change waits for its turn").AndRetry(outcome)
	}
	return outcome
}

func (p *pass) deploy(ctx context.Context, goal tasks.Goal, text string) reconciler.Outcome {
	if tasks.IsFor(p.record, goal) {
		if outcome, again := p.afterLastTask(ctx, goal, text); !again {
			return outcome
		}
	}
	if outcome := p.admitted(ctx, p.member); !outcome.IsDone() {
		return outcome
	}
	if outcome := p.awaitReferents(goal.Uses); !outcome.IsDone() {
		return outcome
	}
	if !p.director.Status.CanCompile {
		return reconciler.Waiting("NoCompilation", "the Director's operators have yet to give it a Compilation")
	}
	return p.post(ctx, goal, func(contextID string) (int64, error) { return p.team.Deploy(ctx, text, contextID) })
}

// afterLastTask reports on a task that was for the current goal, and whether that needs another.
func (p *pass) afterLastTask(ctx context.Context, goal tasks.Goal, text string) (outcome reconciler.Outcome, again bool) {
	if p.record.Result == bosh.ResultRetry {
		outcome = p.backOff()
		return outcome, outcome.IsDone()
	}
	saved, exists, err := p.team.Manifest(ctx, p.record.DeploymentName)
	if err == nil {
		err = p.listInstances(ctx)
	}
	switch {
	case err != nil:
		return failure(ctx, err), false
	case p.record.Result != bosh.ResultDone:
		return reconciler.Stalled("DeployFailed", "%s; change what it deploys, or give the annotation %s a new value", p.record.Error, bosh.AnnotationRedeploy), false
	case !exists:
		p.vanished = true
		return reconciler.Proceed(), true
	case !manifest.Same(saved, text):
		// Deploying over it could undo an operator's repair in mid-incident.
		return reconciler.Stalled("ManifestChanged", "somebody has deployed another manifest; to restore this one, give the annotation %s a new value", bosh.AnnotationRedeploy), false
	}
	// What earlier manifests used is free from here on.
	record := p.record
	record.Uses = goal.Uses
	if err := p.store(ctx, record); err != nil {
		return tenancy.Hide(ctx, err), false
	}
	return reconciler.Done("Deployed", "the Director runs the current manifest"), false
}

func (p *pass) awaitReferents(uses []string) reconciler.Outcome {
	var waiting []string
	for _, ref := range uses {
		switch referent := p.namespace.Find(ref).(type) {
		case *bosh.Deployment:
			if record := tasks.RecordOf(referent); record.DeployedManifestDigest == "" || tasks.IsOpen(record) {
				waiting = append(waiting, ref)
			}
		case reconciler.Object:
			if !isReady(referent) {
				waiting = append(waiting, ref)
			}
		}
	}
	if len(waiting) > 0 {
		return notReady(waiting...)
	}
	return reconciler.Proceed()
}

func notReady(refs ...string) reconciler.Outcome {
	return reconciler.Waiting("ReferentNotReady", "it waits for %s", strings.Join(refs, ", "))
}

func readNamespace(ctx context.Context, reader client.Reader, namespace string) (manifest.Namespace, error) {
	var errs [4]error
	n, err := readUsers(ctx, reader, namespace)
	n.Releases, errs[0] = listed[*bosh.Release](ctx, reader, &bosh.ReleaseList{}, namespace)
	n.BaseImages, errs[1] = listed[*bosh.BaseImage](ctx, reader, &bosh.BaseImageList{}, namespace)
	n.AZs, errs[2] = listed[*bosh.AZ](ctx, reader, &bosh.AZList{}, namespace)
	n.Extensions, errs[3] = listed[*bosh.Extension](ctx, reader, &bosh.ExtensionList{}, namespace)
	return n, errors.Join(append(errs[:], err)...)
}

func (h deploymentHandler) Finalize(ctx context.Context, d *bosh.Deployment) reconciler.Outcome {
	p := h.begin(d)
	return unlessTeamless(h.run(ctx, p, func() reconciler.Outcome { return p.delete(ctx) }))
}

func (p *pass) delete(ctx context.Context) reconciler.Outcome {
	name := p.record.DeploymentName
	if _, exists, err := p.team.Manifest(ctx, name); err != nil {
		return failure(ctx, err)
	} else if !exists {
		return reconciler.Proceed()
	}
	n, err := readUsers(ctx, p.Live, p.object.Namespace)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	if importers := importersOf(n, p.object); len(importers) > 0 {
		return reconciler.Waiting(reasonInUse, "its deletion waits for %s, which imports from it", strings.Join(importers, ", "))
	}
	if tasks.IsFor(p.record, tasks.Delete()) {
		if outcome := p.backOff(); !outcome.IsDone() {
			return outcome
		}
	}
	return p.post(ctx, tasks.Delete(), func(contextID string) (int64, error) { return p.team.DeleteDeployment(ctx, name, contextID) })
}
