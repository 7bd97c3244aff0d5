package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/names"
)

// The API's limits, and what etcd takes with room for managedFields and status.
const (
	maxOverrides   = 256
	maxPatches     = 64
	maxObjectBytes = 768 << 10
	// maxStem leaves room for a number in a name.
	maxStem = 56
)

type builder struct {
	*Result
	useVars bool
	naming  naming
	// existing names are on the platform, and taken ones there or in the result.
	existing, taken sets.Set[string]
	stored          sets.Set[string]
}

// build is pure, and gives the same result whatever the order of the releases.
func build(all []running, k known, options Options, notes *Notes) (_ *Result, err error) {
	b := &builder{useVars: options.Vars, Result: &Result{Notes: notes, edits: map[string]*edit{}}, existing: k.taken, taken: k.taken.Clone(), stored: sets.New[string]()}
	groups, places := map[string][]running{}, map[string]sets.Set[string]{}
	var shoots []*fleet.Shoot
	for _, one := range slices.SortedFunc(slices.Values(all), func(a, b running) int { return cmp.Compare(nameOf(a.shoot), nameOf(b.shoot)) }) {
		if one.values, err = screen(one, options, notes); err != nil {
			notes.skip(one.shoot, one.Release, err)
			continue
		}
		// Overrides can change a chart's version, but not where it comes from.
		where := one.chart.source
		where.Version, where.Digest = "", ""
		key := strings.Join([]string{one.Name, one.Namespace, one.chart.name, string(encode(where))}, " ")
		groups[key], places[one.Name] = append(groups[key], one), sets.New(one.Namespace).Union(places[one.Name])
		shoots = append(shoots, one.shoot)
	}
	if len(shoots) == 0 {
		return b.Result, nil
	}
	if b.naming, err = newNaming(slices.Compact(shoots), k.shoots); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		first := groups[key][0]
		stem := first.Name
		if places[first.Name].Len() > 1 && first.Namespace != first.Name {
			stem = first.Namespace + "-" + stem
		}
		b.add(names.Fit(stem, maxStem), groups[key])
	}
	return b.Result, nil
}

// add writes one registration for the members, or several if one cannot hold them.
func (b *builder) add(stem string, members []running) {
	f := &factoring{name: unused(stem, b.taken.Has), members: members, vault: newVault(members), useVars: b.useVars}
	for i := range members {
		var room bool
		members[i].facts, room = factsOf(members[i])
		f.useVars = f.useVars && room
	}
	f.run()
	deployment := b.deployment(f)
	if err := fits(deployment, f.vault); err != nil && len(members) == 1 {
		b.Notes.skip(members[0].shoot, members[0].Release, err)
		return
	} else if err != nil {
		b.Notes.add(nil, "Release %s takes several registrations, as its shoots differ in more than one deployment can hold", members[0].Release)
		b.add(stem, members[:len(members)/2])
		b.add(stem, members[len(members)/2:])
		return
	}
	if b.taken.Insert(f.name); b.existing.Has(stem) {
		b.Notes.add(nil, "The name %s is taken on the platform, so release %s is imported as %s", stem, members[0].Release, f.name)
	}
	if len(f.vault.data) > 0 {
		b.Secrets = append(b.Secrets, f.vault.secret(f.name))
	}
	for i, member := range members {
		b.store(member.chart)
		b.editShoot(member.shoot, b.naming, f.name, f.vars[i])
	}
	b.Objects = append(b.Objects, deployment, b.registration(f))
	b.Releases += len(members)
	b.Registrations++
}

func (b *builder) store(chart chartOf) {
	if chart.archive == nil || b.stored.Has(chart.archive.Digest) {
		return
	}
	b.stored.Insert(chart.archive.Digest)
	if chart.private {
		b.Notes.add(nil, "The defaults of chart %s hold a likely secret, so it goes with the Secrets; apply within an hour of storing it, or the hub deletes it", chart.name)
		b.privateCharts = append(b.privateCharts, chart.archive)
		return
	}
	for _, chunk := range chartstore.Secrets(chart.archive, common.HubNamespace) {
		b.Objects = append(b.Objects, chunk)
	}
}

func (b *builder) deployment(f *factoring) *install.ControllerDeployment {
	deployment := &install.ControllerDeployment{ObjectMeta: metav1.ObjectMeta{Name: f.name}}
	spec := &deployment.Spec
	spec.Adopt, spec.Helm.Chart, spec.Helm.Patches = true, *f.common.chart, f.common.patches
	spec.Helm.Namespace, spec.Helm.ReleaseName = f.members[0].Namespace, f.members[0].Name
	if len(f.common.values) > 0 {
		spec.Helm.Values = &apiextensionsv1.JSON{Raw: encode(f.common.values)}
	}
	for _, l := range f.overrides {
		var shoots []*fleet.Shoot
		for _, member := range l.members {
			shoots = append(shoots, f.members[member].shoot)
		}
		override := install.Override{ShootSelector: b.naming.selector(shoots), Patches: l.patches}
		if len(l.values) > 0 {
			override.Values.Raw = encode(l.values)
		}
		if l.chart != nil {
			override.Chart = &install.ChartOverride{Version: l.chart.Version, Digest: l.chart.Digest}
		}
		spec.Helm.Overrides = append(spec.Helm.Overrides, override)
	}
	if len(f.vault.data) > 0 {
		ref := install.ResourceReference{Kind: install.KindSecret, Reference: common.Reference{Name: f.vault.secret(f.name).Name}}
		spec.Resources = []install.NamedResource{{Name: resourceName, ResourceRef: ref}}
	}
	return deployment
}

func fits(deployment *install.ControllerDeployment, v *vault) error {
	helm := deployment.Spec.Helm
	switch {
	case len(helm.Overrides) > maxOverrides, len(encode(deployment)) > maxObjectBytes:
		return errors.New("its deployment would be too large")
	case len(helm.Patches) > maxPatches, slices.ContainsFunc(helm.Overrides, func(o install.Override) bool { return len(o.Patches) > maxPatches }):
		return fmt.Errorf("it has more than %d patches", maxPatches)
	case v.size > corev1.MaxSecretSize:
		return errors.New("its secrets do not fit a Secret")
	}
	return inputs.Validate(inputs.FieldHelm, helm.HelmSettings, deployment.Spec.Resources)
}

func (b *builder) registration(f *factoring) *install.ControllerRegistration {
	var shoots []*fleet.Shoot
	to := install.RegistrationDeployment{DeploymentRef: common.Reference{Name: f.name}, Policy: install.PolicyAlways}
	for _, member := range f.members {
		if shoots = append(shoots, member.shoot); member.shoot.Spec.Trust == fleet.TrustTenant {
			to.Trust = []fleet.Trust{fleet.TrustOperator, fleet.TrustTenant}
			b.Notes.add(member.shoot, "Registration %s reaches shoots whose tenants can read its values", f.name)
		}
		if member.shoot.IsReadOnly() {
			b.Notes.add(member.shoot, "A read-only shoot can be planned, and is adopted once you register it again without --read-only")
		}
	}
	to.ShootSelector = new(b.naming.selector(shoots))
	return &install.ControllerRegistration{ObjectMeta: metav1.ObjectMeta{Name: f.name}, Spec: install.ControllerRegistrationSpec{Deployment: to}}
}
