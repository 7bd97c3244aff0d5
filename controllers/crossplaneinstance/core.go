package crossplaneinstance

import (
	"cmp"
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/pershoot"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

// sourceKind is that of the core's installations. Their source's name is the instance's.
const sourceKind = "Crossplane"

// The shoot itself records the version that it was last given. Crossplane's CRDs outlast
// the release and the hub's record, and it is what they have stored that an upgrade must respect.
const (
	versionRecord = "trellis-crossplane"
	versionKey    = "version"
)

var coreRelease = install.Release{Namespace: xp.Namespace, Name: xp.ReleaseName}

func (p *pass) installationKey() types.NamespacedName {
	return types.NamespacedName{Namespace: p.target.Key.Namespace, Name: demand.InstallationName(p.target.Key.Name, coreRelease)}
}

func (p *pass) readInstallation(ctx context.Context, reader client.Reader) (err error) {
	p.installation, err = lookup.Find[install.ControllerInstallation](ctx, reader, p.installationKey())
	return err
}

func (p *pass) source() install.Source {
	return install.Source{Kind: sourceKind, Name: p.instance.Name}
}

func (p *pass) ownsInstallation() bool {
	return p.installation != nil && p.installation.Spec.Source == p.source()
}

var foreignCore = finding{health: services.Failed, outcome: reconciler.Stalled(xp.ReasonNameTaken, "the cluster has a Crossplane that was installed another way, which is left alone")}

// ensureCore gives the installer the assigned revision, and judges the result.
func (p *pass) ensureCore(ctx context.Context) (finding, error) {
	assigned := p.assignedCore()
	if p.installation != nil && !p.ownsInstallation() {
		return foreignCore, nil
	}
	if err := p.readInstalledVersion(ctx); err != nil {
		return finding{}, err
	}
	if refusal, err := p.checkUpgrade(ctx, assigned.Version); err != nil {
		return finding{}, err
	} else if refusal != nil {
		return finding{health: services.HealthUnknown, running: p.lastRunning(services.Core()), outcome: refused(refusal)}, nil
	}
	installing := finding{health: services.Progressing, running: p.lastRunning(services.Core()), outcome: reconciler.Waiting(xp.ReasonInstalling, "%s is being installed", assigned.Item)}
	failed := installing
	failed.health, failed.outcome = services.Failed, reconciler.Stalled(xp.ReasonInstallFailed, "%s could not be installed, and the hub keeps trying; the operators can see why", assigned.Item)

	revision, err := lookup.Find[install.DeploymentRevision](ctx, p.Client, types.NamespacedName{Name: assigned.Source})
	if err != nil || revision == nil {
		installing.outcome = installing.outcome.Within(crdPoll)
		return installing, err
	}
	// Without a digest the installer renders nothing, and tells the operators what the values lack.
	digest := ""
	if resolved, err := p.Inputs.Resolve(ctx, revision, p.target.Shoot, ""); err == nil {
		digest = resolved.Digest
	} else if _, invalid := errors.AsType[inputs.InvalidError](err); !invalid {
		return finding{}, err
	}
	if err := p.recordVersion(ctx, assigned.Version); err != nil {
		return finding{}, err
	}
	if err := p.writeInstallation(ctx, revision.Name, digest); err != nil || p.installation == nil {
		return installing, err
	}
	switch {
	case p.isInConflict():
		return foreignCore, nil
	case reconciler.IsTrue(p.installation, common.ConditionReady) && p.installation.DeletionTimestamp.IsZero():
		return healthy(assigned.Item), nil
	case reconciler.IsTrue(p.installation, common.ConditionStalled):
		return failed, nil
	case p.installation.HasBeenHealthy():
		installing.outcome = reconciler.Waiting(xp.ReasonUnhealthy, "%s is not healthy; see the Deployments in the cluster's namespace %s", assigned.Item, xp.Namespace)
	}
	return installing, nil
}

func (p *pass) isInConflict() bool {
	ready := reconciler.Current(p.installation, common.ConditionReady)
	return ready != nil && ready.Reason == install.ReasonConflict && p.installation.Status.Running == nil
}

func (p *pass) readInstalledVersion(ctx context.Context) error {
	record, err := p.shoot.clientset.CoreV1().ConfigMaps(xp.Namespace).Get(ctx, versionRecord, metav1.GetOptions{})
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if p.instance.Status.InstalledVersion = ""; err == nil && xp.IsVersion(record.Data[versionKey]) {
		p.instance.Status.InstalledVersion = record.Data[versionKey]
	}
	return nil
}

// checkUpgrade repeats the catalogue's check against the shoot, for a record that is new or restored.
func (p *pass) checkUpgrade(ctx context.Context, version string) (*services.Refusal, error) {
	installed := p.instance.Status.InstalledVersion
	if installed == "" || xp.SameMinor(installed, version) {
		return nil, nil
	}
	config, err := xp.Config(ctx, p.Client)
	if err != nil {
		return nil, err
	}
	return xp.NewCatalogue(&cmp.Or(config, &services.ProviderConfig{}).Spec).CheckUpgrade(installed, version), nil
}

func (p *pass) recordVersion(ctx context.Context, version string) error {
	if p.instance.Status.InstalledVersion == version {
		return nil
	}
	err := p.shoot.putConfigMap(ctx, versionRecord, versionKey, version)
	if err == nil {
		p.instance.Status.InstalledVersion = version
	}
	return err
}

func (p *pass) writeInstallation(ctx context.Context, revision, digest string) error {
	ref := &common.Reference{Name: revision}
	if p.installation != nil {
		spec := &p.installation.Spec
		return reconciler.Patch(ctx, p.Client, p.installation, func() { spec.RevisionRef, spec.InputsDigest = ref, digest })
	}
	if leaving, err := pershoot.Leaving(ctx, p.Live, p.target.Shoot); leaving || err != nil {
		return err
	}
	key := p.installationKey()
	return client.IgnoreAlreadyExists(p.Client.Create(ctx, &install.ControllerInstallation{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Finalizers: []string{common.Finalizer},
			Annotations: map[string]string{install.AnnotationKeepMinor: "true"},
			Labels:      map[string]string{install.LabelShoot: p.target.Key.Name, install.LabelSource: p.instance.Name, fleet.LabelBinding: p.instance.Name},
		},
		Spec: install.ControllerInstallationSpec{
			ShootRef: common.Reference{Name: p.target.Key.Name}, Release: coreRelease, Source: p.source(), RevisionRef: ref, InputsDigest: digest,
			// No other deletion than this controller's may uninstall, since that would pass the guard by.
			DeletionPolicy: fleet.DeletionPolicyOrphan,
		},
	}))
}

// deleteInstallation proceeds once the instance has none.
func (p *pass) deleteInstallation(ctx context.Context, policy fleet.DeletionPolicy) reconciler.Outcome {
	if !p.ownsInstallation() {
		return reconciler.Proceed()
	}
	err := reconciler.Patch(ctx, p.Client, p.installation, func() { p.installation.Spec.DeletionPolicy = policy })
	if err == nil && p.installation.DeletionTimestamp.IsZero() {
		err = p.Client.Delete(ctx, p.installation, client.Preconditions{UID: &p.installation.UID})
	}
	switch {
	case client.IgnoreNotFound(err) != nil:
		return reconciler.Failed(tenancy.ReasonPlatformError, err)
	case policy == fleet.DeletionPolicyUninstall && p.target.Connection == nil:
		return p.target.BlocksDeletion()
	case policy == fleet.DeletionPolicyUninstall && reconciler.IsTrue(p.installation, common.ConditionStalled):
		return reconciler.Stalled(xp.ReasonRemoving, "Crossplane could not be uninstalled, and the hub keeps trying; the operators can see why")
	}
	return reconciler.Waiting(xp.ReasonRemoving, "Crossplane is being removed")
}
