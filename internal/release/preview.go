package release

import (
	"context"
	"slices"

	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// PreviewOptions say what a preview cannot rely on.
type PreviewOptions struct {
	// WithoutRights means that the account is not the one that would install. Then lookup finds nothing, and nothing is dry-run.
	WithoutRights bool
	// AfterOthers means that other releases come first, and may bring namespaces.
	AfterOthers bool
	// ReadOnly means that the account may not even dry-run.
	ReadOnly bool
}

// Preview is what an operation would do. It holds secrets.
type Preview struct {
	Effects []Effect
	// Rendered holds the chart's objects and hooks, as Render returns them.
	Rendered []*unstructured.Unstructured
	// LookedUp holds the Secrets that the chart has read.
	LookedUp []*unstructured.Unstructured
	// EarlierValues are those of the records that the operation starts from.
	EarlierValues []map[string]any
	// Adopts means that the operation takes over what somebody else has put there. From is its chart, if it is a release.
	Adopts bool
	From   string
}

// Effect is what an operation would do to one object.
type Effect struct {
	ID ObjectID
	// Manifest is the object as the chart has it, or had it.
	Manifest *unstructured.Unstructured
	// Before is nil for an object that is created, and After for one that is deleted.
	Before, After *unstructured.Unstructured
	// Hook holds the events at which a hook runs.
	Hook []string
	// Kept means that the object leaves the release, and stays in the shoot.
	Kept bool
	// Reverts means that the object also loses what others added, which After still has.
	Reverts bool
	// Unverified says why After is not the server's own answer.
	Unverified string
	// Err is why the server refuses the object.
	Err error
}

// History lists a release's records.
func (p *Previewer) History(ctx context.Context, release install.Release) (History, error) {
	return p.shoot.History(ctx, release)
}

// Deploy previews Shoot.Deploy. Beside an error, it returns what it has learnt of secrets.
func (p *Previewer) Deploy(ctx context.Context, slot Slot, history History, content Content, options PreviewOptions) (*Preview, error) {
	preview := &Preview{}
	o, err := p.rehearse(ctx, slot, history, options)
	if err != nil {
		return preview, err
	}
	defer o.leave()
	objects, hooks, err := o.render(slot, content)
	preview.LookedUp, preview.EarlierValues = o.rehearsal.secrets, o.earlierValues()
	if err != nil {
		return preview, err
	}
	preview.Rendered = manifestsOf(objects, hooks)
	if preview.Adopts = o.adoption != nil && o.adoption.found; preview.Adopts && *o.adoption.disableHooks {
		hooks = nil
	}
	if running := o.runningRelease(); preview.Adopts && running != nil {
		preview.From = running.Chart.Metadata.Name + " " + running.Chart.Metadata.Version
	}
	applied, err := o.previewApplies(objects)
	if err != nil {
		return preview, err
	}
	removed, err := o.previewRemovals(objects)
	preview.Effects = slices.Concat(applied, removed, hooks)
	return preview, o.explain(err, Interrupted)
}

// Render returns the objects and hooks that Deploy would start from.
func (p *Previewer) Render(ctx context.Context, slot Slot, history History, content Content, options PreviewOptions) ([]*unstructured.Unstructured, error) {
	o, err := p.rehearse(ctx, slot, history, options)
	if err != nil {
		return nil, err
	}
	defer o.leave()
	o.rehearsal.anew = true
	objects, hooks, err := o.render(slot, content)
	return manifestsOf(objects, hooks), err
}

// Uninstall previews Shoot.Uninstall.
func (p *Previewer) Uninstall(ctx context.Context, slot Slot, history History) (*Preview, error) {
	preview := &Preview{}
	o, err := p.rehearse(ctx, slot, history, PreviewOptions{})
	if err != nil {
		return preview, err
	}
	defer o.leave()
	if len(history.sinceLastSuccess()) == 0 {
		return preview, nil
	}
	if err := o.loadEarlier(); err != nil {
		return preview, o.explain(err, ApplyFailed)
	}
	preview.EarlierValues = o.earlierValues()
	hooks, err := o.hooksOf(o.records.loaded[history.Last().Version], releasev1.HookPreDelete, releasev1.HookPostDelete)
	if err != nil {
		return preview, err
	}
	removed, err := o.previewRemovals(nil)
	preview.Effects = slices.Concat(removed, hooks)
	return preview, o.explain(err, Interrupted)
}

// render runs the install or upgrade up to its first write.
func (o *operation) render(slot Slot, content Content) (objects []Object, hooks []Effect, err error) {
	if _, err := o.deploy(slot, content); o.rehearsal.release == nil {
		return nil, nil, err
	}
	events := []releasev1.HookEvent{releasev1.HookPreUpgrade, releasev1.HookPostUpgrade}
	if o.history.Running() == nil {
		events = []releasev1.HookEvent{releasev1.HookPreInstall, releasev1.HookPostInstall}
	}
	hooks, err = o.hooksOf(o.rehearsal.release, events...)
	return o.built[o.rehearsal.release.Manifest], hooks, err
}

func (o *operation) hooksOf(release *releasev1.Release, events ...releasev1.HookEvent) (effects []Effect, _ error) {
	for _, hook := range release.Hooks {
		var runs []string
		for _, event := range events {
			if slices.Contains(hook.Events, event) {
				runs = append(runs, event.String())
			}
		}
		if len(runs) == 0 {
			continue
		}
		objects, err := o.parseNew(hook.Manifest)
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			effects = append(effects, Effect{ID: object.ID(), Manifest: object.Unstructured, After: object.Unstructured, Hook: runs, Unverified: "a dry run does not run hooks"})
		}
	}
	return effects, nil
}

func (o *operation) earlierValues() (values []map[string]any) {
	for _, release := range o.records.loaded {
		values = append(values, release.Config)
	}
	return values
}

func manifestsOf(objects []Object, hooks []Effect) (manifests []*unstructured.Unstructured) {
	for _, object := range objects {
		manifests = append(manifests, object.Unstructured)
	}
	for _, hook := range hooks {
		manifests = append(manifests, hook.Manifest)
	}
	return manifests
}
