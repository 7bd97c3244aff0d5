package importer

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

// naming selects shoots by a label that names each. A label such as env=prod might fit today,
// and tomorrow hand the release of a newly registered cluster to values that were never its own.
type naming struct{ key string }

// newNaming prefers a label that holds each member's name and that no other Shoot shares.
func newNaming(members []*fleet.Shoot, all []fleet.Shoot) (naming, error) {
	var keys []string
	for key := range members[0].Labels {
		if key != install.LabelShoot && !slices.ContainsFunc(members, func(shoot *fleet.Shoot) bool { return shoot.Labels[key] != shoot.Name }) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	var err error
	for _, key := range append(keys, install.LabelShoot) {
		if err = (naming{key}).check(members, all); err == nil {
			return naming{key}, nil
		}
	}
	return naming{}, err
}

func (n naming) check(members []*fleet.Shoot, all []fleet.Shoot) error {
	meant := map[string]string{}
	for _, member := range members {
		meant[n.value(member)] = nameOf(member)
		if has, labelled := member.Labels[n.key]; labelled && has != n.value(member) {
			return fmt.Errorf("the Shoot %s has the label %s=%s, where import needs the value %s: remove it", nameOf(member), n.key, has, n.value(member))
		}
	}
	for i := range all {
		if member, found := meant[all[i].Labels[n.key]]; found && member != nameOf(&all[i]) {
			return fmt.Errorf("the label %s of Shoot %s names Shoot %s: remove it", n.key, nameOf(&all[i]), member)
		}
	}
	return nil
}

func (n naming) value(shoot *fleet.Shoot) string {
	if n.key != install.LabelShoot {
		return shoot.Name
	}
	if value := shoot.Namespace + "." + shoot.Name; len(value) <= validation.LabelValueMaxLength {
		return value
	}
	return names.Join(shoot.Namespace, shoot.Name)
}

func (n naming) selector(shoots []*fleet.Shoot) metav1.LabelSelector {
	if len(shoots) == 1 {
		return metav1.LabelSelector{MatchLabels: map[string]string{n.key: n.value(shoots[0])}}
	}
	in := metav1.LabelSelectorRequirement{Key: n.key, Operator: metav1.LabelSelectorOpIn}
	for _, shoot := range shoots {
		in.Values = append(in.Values, n.value(shoot))
	}
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{in}}
}
