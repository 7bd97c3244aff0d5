package installer

import (
	"errors"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals:       metav1.LabelSelectorOpIn,
	selection.DoubleEquals: metav1.LabelSelectorOpIn,
	selection.In:           metav1.LabelSelectorOpIn,
	selection.NotEquals:    metav1.LabelSelectorOpNotIn,
	selection.NotIn:        metav1.LabelSelectorOpNotIn,
	selection.Exists:       metav1.LabelSelectorOpExists,
	selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// parseSelector reads kubectl's syntax. metav1.ParseToLabelSelector would refuse
// !=, and keep only the last of env=a,env=b. The result is never nil, so that
// applying it replaces a selector that someone else wrote.
func parseSelector(text *string) (*metav1.LabelSelector, error) {
	selector := &metav1.LabelSelector{}
	if text == nil {
		return selector, nil
	}
	if strings.TrimSpace(*text) == "" {
		return nil, errors.New("-l is empty: to install on every shoot, leave it out")
	}
	requirements, err := labels.ParseToRequirements(*text)
	if err != nil {
		return nil, fmt.Errorf("-l %q: %w", *text, err)
	}
	for _, r := range requirements {
		operator, ok := operators[r.Operator()]
		if !ok {
			return nil, fmt.Errorf("-l %q: a shoot selector cannot compare with < or >", *text)
		}
		_, taken := selector.MatchLabels[r.Key()]
		if equals := r.Operator() == selection.Equals || r.Operator() == selection.DoubleEquals; equals && !taken {
			selector.MatchLabels = labels.Merge(selector.MatchLabels, labels.Set{r.Key(): r.ValuesUnsorted()[0]})
			continue
		}
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: r.Values().List()})
	}
	return selector, nil
}
