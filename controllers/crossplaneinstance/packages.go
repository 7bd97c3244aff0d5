package crossplaneinstance

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/reconciler"
)

// settlePackages works on each package, so that none holds up another. It writes only while Crossplane is up.
func (p *pass) settlePackages(ctx context.Context, live []*packages.Package, up bool) error {
	spec := &p.instance.Spec
	withCA := p.assignedCore().CABundleRef != nil
	if up && withCA {
		if err := p.shoot.packages.EnsureRuntimeConfig(ctx, xp.CABundleName); err != nil {
			return fmt.Errorf("applying DeploymentRuntimeConfig %s: %w", packages.RuntimeConfigName, err)
		}
	}
	var leaving []services.Component
	for _, assignment := range spec.Assigned {
		switch {
		case assignment.Kind == services.KindCrossplane:
		case xp.Find(spec.Order, assignment.Component) == nil:
			leaving = append(leaving, assignment.Component)
		default:
			found, err := p.ensurePackage(ctx, live, assignment, up, withCA)
			if apierrors.IsConflict(err) {
				return err
			} else if err != nil {
				log.FromContext(ctx).Error(err, "A package could not be written", "package", assignment.String())
				found = finding{health: services.Progressing, running: p.lastRunning(assignment.Component), outcome: notWritten(assignment.Item, err)}
			}
			p.findings[assignment.Component] = found
		}
	}
	return p.removePackages(ctx, live, leaving)
}

func notWritten(item services.Item, err error) reconciler.Outcome {
	if packages.IsRefusal(err) {
		return reconciler.Waiting(xp.ReasonInstallFailed, "the cluster refuses %s (%s), and the hub keeps trying; the operators can see why", item, apierrors.ReasonForError(err))
	}
	return reconciler.Waiting(xp.ReasonInstalling, "%s could not be written to the cluster, and the hub keeps trying", item)
}

func (p *pass) ensurePackage(ctx context.Context, live []*packages.Package, assignment services.Assignment, up, withCA bool) (finding, error) {
	pkg, taken := packages.Match(live, assignment)
	if taken {
		return finding{health: services.Failed, outcome: reconciler.Stalled(xp.ReasonNameTaken, "the cluster has another %s, from a different repository; delete it there, or do not order this one", assignment.Component)}, nil
	}
	exists := pkg != nil
	if !exists {
		pkg = &packages.Package{TypeMeta: metav1.TypeMeta{Kind: string(assignment.Kind)}, ObjectMeta: metav1.ObjectMeta{Name: assignment.Name}}
	}
	wanted := packages.Spec{Package: assignment.Source, PullSecrets: xp.Copies(assignment.PullSecretRefs)}
	if assignment.Kind != services.KindConfiguration {
		wanted.RuntimeConfigRef = packages.RuntimeConfigFor(pkg.Spec.RuntimeConfigRef, withCA)
	}
	if equality.Semantic.DeepEqual(pkg.Spec, wanted) && pkg.Labels[services.LabelPackage] == assignment.Name {
		return judge(pkg, assignment), nil
	}
	if !up {
		return finding{health: services.Progressing, running: pkg.RunningVersion(), outcome: reconciler.Waiting(xp.ReasonWaitingForCore, "%s follows once Crossplane is ready", assignment.Item)}, nil
	}
	pkg.Spec = wanted
	metav1.SetMetaDataLabel(&pkg.ObjectMeta, services.LabelPackage, assignment.Name)
	write := p.shoot.packages.Create
	if exists {
		write = p.shoot.packages.Update
	}
	err := write(ctx, pkg)
	return judge(pkg, assignment), err
}

// judge leaves Crossplane's own messages in the shoot, since they name registries.
func judge(pkg *packages.Package, assignment services.Assignment) finding {
	found := finding{health: services.Progressing, running: pkg.RunningVersion()}
	look := fmt.Sprintf("`kubectl describe %s.%s %s` in the cluster", packages.Resource(assignment.Kind), packages.Group, pkg.Name)
	switch pkg.StateFor(assignment.Source) {
	case packages.Ready:
		return healthy(assignment.Item)
	case packages.Unhealthy:
		found.outcome = reconciler.Waiting(xp.ReasonUnhealthy, "%s is not healthy; see %s", assignment.Item, look)
	case packages.Starting:
		found.outcome = reconciler.Waiting(xp.ReasonInstalling, "%s is starting; if that lasts, see %s", assignment.Item, look)
	case packages.Pulling:
		found.outcome = reconciler.Waiting(xp.ReasonInstalling, "%s has not been pulled yet; if that lasts, see %s", assignment.Item, look)
	}
	return found
}

// removePackages deletes those that the tenant has taken off the order, each as soon as its guard allows.
func (p *pass) removePackages(ctx context.Context, live []*packages.Package, leaving []services.Component) error {
	var present []*packages.Package
	for _, component := range leaving {
		if pkg := packages.Labelled(live, component); pkg != nil && p.removal() != services.RemovalOrphan {
			present = append(present, pkg)
		} else {
			p.findings[component] = finding{gone: true}
		}
	}
	if len(present) == 0 {
		return p.giveUp(ctx, p.censusAccess)
	}
	guard := p.newGuard(ctx, present)
	for _, pkg := range present {
		component := services.Component{Kind: services.Kind(pkg.Kind), Name: pkg.Labels[services.LabelPackage]}
		outcome := guard.allows(ctx, component.String(), pkg)
		if outcome.IsDone() {
			if err := p.shoot.packages.Delete(ctx, pkg); err != nil {
				return err
			}
			outcome = reconciler.Waiting(xp.ReasonRemoving, "%s is being removed", component)
		}
		p.findings[component] = finding{health: services.HealthUnknown, running: pkg.RunningVersion(), outcome: outcome}
	}
	return nil
}
