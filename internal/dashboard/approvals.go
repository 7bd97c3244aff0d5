package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/shell"
	"github.com/trellis-hub/trellis/internal/steer"
)

// maxListed bounds each list on a page. The CLI shows the rest.
const maxListed = 50

// approvals is all that waits for an operator's word.
type approvals struct {
	Items []approval
	// Hidden says which of them the caller may not see.
	Hidden []string
}

type approval struct {
	Kind, Subject, URL string
	// Effect says what the command does.
	Effect, Command string
	// Annotation does the same through GitOps.
	Annotation   string
	Removals     []steer.Removal
	MoreRemovals int
}

// Listed has the first of the items.
func (a *approvals) Listed() section[approval] { return newSection(a.Items, nil) }

func (*approvals) title() string { return "Approvals" }

func readApprovals(_ context.Context, r request) (*approvals, error) { return r.waiting, nil }

func findApprovals(ctx context.Context, platform client.Reader) (*approvals, error) {
	all := &approvals{}
	for _, find := range []func(context.Context, client.Reader) ([]approval, error){ofInstalls, ofCatalogues, ofClasses, ofReleasedShoots} {
		found, err := find(ctx, platform)
		if apierrors.IsForbidden(err) {
			all.Hidden = append(all.Hidden, err.Error())
		} else if err != nil && !meta.IsNoMatchError(err) {
			return nil, err
		}
		slices.SortStableFunc(found, func(a, b approval) int { return compareNames(a.Subject, b.Subject) })
		all.Items = append(all.Items, found...)
	}
	return all, nil
}

func ofInstalls(ctx context.Context, platform client.Reader) (found []approval, err error) {
	var list install.ControllerRegistrationList
	if err := platform.List(ctx, &list); err != nil {
		return nil, err
	}
	for i := range list.Items {
		r := &list.Items[i]
		if r.Status.Removals == nil && r.DeletionTimestamp == nil && cmp.Or(r.Status.Rollout, &install.RolloutProgress{}).AwaitingApproval == "" {
			continue
		}
		subject, err := steer.Of(ctx, platform, r)
		if err != nil {
			return nil, err
		}
		found = append(found, ofRollout(subject, subject.Report())...)
	}
	return found, nil
}

func ofRollout(subject *steer.Subject, report *steer.Report) (found []approval) {
	name := report.Name
	if i := slices.IndexFunc(report.Waves, func(w install.WaveProgress) bool { return w.Name == report.AwaitingApproval }); i >= 0 && report.Run != nil {
		wave := report.Waves[i]
		found = append(found, approval{
			Kind: "Wave", Subject: name, URL: rolloutURL(name),
			Effect:     fmt.Sprintf("Wave %s brings %s %s to %s.", wave.Name, report.Run.Chart.Name, report.Run.Chart.Version, display.Count(int(wave.Shoots), "shoot")),
			Command:    shell.Join("trellis", "rollout", "approve", name, "--wave", wave.Name),
			Annotation: steer.Approval{Revision: report.Run.Revision, Wave: wave.Name}.WaveAnnotation(subject.Registration).String(),
		})
	}
	if count := len(report.Removals); count > 0 {
		removal := approval{
			Kind: "Removal", Subject: name, URL: rolloutURL(name),
			Effect:   fmt.Sprintf("This uninstalls %s. Until then, nothing is removed.", display.Count(count, "release")),
			Command:  approveRemovals(name),
			Removals: report.Removals[:min(count, maxListed)], MoreRemovals: max(0, count-maxListed),
		}
		// An annotation approves without showing a list, so it goes only with a whole one.
		if report.RemovalToken != "" && removal.MoreRemovals == 0 {
			removal.Annotation = steer.Annotation{Key: install.AnnotationApproveRemoval, Value: report.RemovalToken}.String()
		}
		found = append(found, removal)
	}
	return found
}

func approveRemovals(name string) string {
	return shell.Join("trellis", "rollout", "approve", name, "--removals")
}

func ofCatalogues(ctx context.Context, platform client.Reader) (found []approval, err error) {
	var list services.ProviderConfigList
	err = platform.List(ctx, &list)
	for i := range list.Items {
		config := &list.Items[i]
		awaited := config.Status.AwaitingApproval
		edition, wave, waits := strings.Cut(awaited, "/")
		if !waits {
			continue
		}
		approvals := steer.AddWave(config.Annotations[install.AnnotationApproveWaves], edition, wave)
		found = append(found, approval{
			Kind: "Crossplane catalogue", Subject: config.Name,
			Effect:  fmt.Sprintf("Wave %s gets the edited catalogue, which has yet to reach %s.", wave, display.Count(int(config.Status.OutdatedInstances), "shoot")),
			Command: shell.Join("kubectl", "annotate", "--overwrite", "providerconfigs."+services.GroupVersion.Group, config.Name, install.AnnotationApproveWaves+"="+approvals),
		})
	}
	return found, err
}

func ofClasses(ctx context.Context, platform client.Reader) (found []approval, err error) {
	var list fleet.ShootClassList
	err = platform.List(ctx, &list)
	for i := range list.Items {
		class := &list.Items[i]
		if status := class.Status.Blueprint; status != nil && status.Outdated > 0 && class.Annotations[fleet.AnnotationRollOut] != status.Revision {
			found = append(found, approval{
				Kind: "Blueprint", Subject: class.Name,
				Effect:     fmt.Sprintf("This gives the edited blueprint to %s, one at a time.", display.Count(int(status.Outdated), "cluster")),
				Command:    shell.Join("trellis", "blueprint", "rollout", class.Name),
				Annotation: steer.Annotation{Key: fleet.AnnotationRollOut, Value: status.Revision}.String(),
			})
		}
	}
	return found, err
}

func ofReleasedShoots(ctx context.Context, platform client.Reader) (found []approval, err error) {
	var list fleet.ShootList
	err = platform.List(ctx, &list)
	for i := range list.Items {
		shoot := &list.Items[i]
		if claim, released := shoot.Annotations[fleet.AnnotationReleased]; released && shoot.DeletionTimestamp == nil {
			key := client.ObjectKeyFromObject(shoot).String()
			found = append(found, approval{
				Kind: "Released shoot", Subject: shootName(key), URL: shootURL(key),
				Effect:  fmt.Sprintf("This offers the shoot to tenants again. Clean it first: what %s made in it is still there.", claim),
				Command: shell.Join("trellis", "offer", shoot.Name, "-n", shoot.Namespace),
			})
		}
	}
	return found, err
}
