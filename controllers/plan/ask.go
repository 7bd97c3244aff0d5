package plan

import (
	"context"
	"errors"
	"fmt"
	"slices"

	helm "helm.sh/helm/v4/pkg/release/common"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/plan"
	"github.com/trellis-hub/trellis/internal/release"
	"github.com/trellis-hub/trellis/internal/revisions"
)

// ask previews a step on its shoot. It returns nil if there turns out to be nothing to do.
func (p *proposal) ask(ctx context.Context, s *step) *plan.Entry {
	installation, revision := s.fate.Before, s.assigned
	if s.values != nil {
		installation, revision = s.fate.After, s.fate.Offer.Revision
	}
	if revision == nil {
		return s.ending(install.VerdictFails, "there is no DeploymentRevision "+installation.Spec.RevisionRef.Name+" to say with which rights to uninstall")
	}
	slot := release.SlotOf(installation)
	slot.Settings, slot.Adopt = revision.Spec.Helm.HelmSettings, revision.Spec.Adopt
	config, withoutRights, err := p.connect(ctx, s, slot.Release, revision.Spec.Rights)
	if err != nil {
		return s.ending(install.VerdictUnknown, err.Error())
	}
	shoot, err := p.engine.Previewer(ctx, config)
	if err != nil {
		return s.ending(install.VerdictUnknown, err.Error())
	}
	history, err := shoot.History(ctx, slot.Release)
	if err != nil {
		return s.ending(install.VerdictUnknown, err.Error())
	}
	last := history.Last()
	foreign := last != nil && last.Status != helm.StatusUninstalled && last.Installation != slot.Installation

	evidence := &plan.Evidence{}
	switch {
	case s.values == nil && last != nil && !history.IsOwnedBy(slot.Installation):
		return nil
	case s.values == nil:
		evidence.Preview, err = shoot.Uninstall(ctx, slot, history)
	case foreign && !slot.Adopt:
		return s.ending(install.VerdictFails, fmt.Sprintf("release %s was installed by someone else, and is left alone without --adopt", slot.Release))
	case last != nil && !foreign && last.Status == helm.StatusDeployed && last.Applied == s.goal():
		return s.unchanged()
	default:
		options := release.PreviewOptions{WithoutRights: withoutRights, AfterOthers: s.afterOthers, ReadOnly: s.readOnly}
		evidence, err = p.rehearse(ctx, s, shoot, slot, history, options)
	}
	if s.assigned != nil {
		// The record that runs may be from any revision, if later ones have failed.
		earlier, listErr := revisions.Of(ctx, p.Client, s.assigned.Labels[install.LabelDeployment])
		if listErr != nil {
			return s.ending(install.VerdictUnknown, listErr.Error())
		}
		evidence.EarlierSecrets = plan.EarlierSecrets(earlier, evidence.EarlierValues)
	}
	return s.judge(evidence, err, withoutRights)
}

func (s *step) goal() string {
	return release.ContentDigest(s.values.Chart.Digest, s.values.Digest)
}

// rehearse previews an install or upgrade. It renders again to find what is random, and what is derived from secrets.
func (p *proposal) rehearse(ctx context.Context, s *step, shoot *release.Previewer, slot release.Slot, history release.History, options release.PreviewOptions) (*plan.Evidence, error) {
	revision := s.fate.Offer.Revision
	evidence := &plan.Evidence{Preview: &release.Preview{}, Secrets: s.values.Secrets}
	chart, err := p.Charts.Load(ctx, s.values.Chart.Digest)
	if err != nil {
		return evidence, err
	}
	content := release.Content{Chart: chart, Values: s.values.Values, Patches: s.values.Patches, Digest: s.goal()}
	if evidence.Preview, err = shoot.Deploy(ctx, slot, history, content, options); err != nil {
		return evidence, err
	}
	if evidence.Again, err = shoot.Render(ctx, slot, history, content, options); err != nil {
		return evidence, err
	}
	var hasSecrets bool
	if content.Values, hasSecrets = plan.Scrambled(revision, s.values); !hasSecrets {
		return evidence, nil
	}
	evidence.Scrambled, err = shoot.Render(ctx, slot, history, content, options)
	if err != nil && release.CauseOf(err) == release.Interrupted {
		// The error itself could hold a scrambled secret, which is easily undone.
		return evidence, errors.New("the shoot stopped answering")
	}
	// A chart that checks its secrets refuses the scrambled ones, and nothing then tells what is derived from them.
	evidence.Untraced = err != nil
	return evidence, nil
}

// judge turns what has been learnt into an entry without secrets.
func (s *step) judge(evidence *plan.Evidence, err error, withoutRights bool) *plan.Entry {
	if err != nil {
		verdict, message := install.VerdictFails, evidence.Masker().Mask(err.Error())
		switch cause := release.CauseOf(err); {
		case cause == release.Interrupted:
			verdict = install.VerdictUnknown
		case cause == release.MissingKind && s.afterOthers:
			verdict, message = install.VerdictUnknown, "a dependency may bring what is missing: "+message
		case cause == release.RenderFailed && withoutRights:
			message += " (lookup found nothing, since the account with the release's rights does not exist yet)"
		}
		return s.ending(verdict, message)
	}
	entry := s.ending(install.VerdictPlanned, "")
	objects := evidence.Objects()
	if slices.ContainsFunc(objects, func(object install.ObjectChange) bool { return object.Error != "" }) {
		entry = s.ending(install.VerdictFails, "the shoot refuses an object")
	}
	if evidence.Adopts {
		entry.Change.Action, entry.Change.From = install.ReleaseAdopt, evidence.From
	}
	if entry.Change.Objects = objects; evidence.Untraced {
		entry.Change.Notes = append(slices.Clip(entry.Change.Notes), "the diffs are left out: the chart does not render with other secrets, so what it derives from them cannot be found")
	}
	return entry
}
