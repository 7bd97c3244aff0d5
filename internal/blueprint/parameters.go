package blueprint

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// word has no character that means anything to YAML, in a plain, quoted or block scalar, or in flow style.
var word = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9._+]*[A-Za-z0-9])?$`)

// Bounds says in words what a parameter admits.
func Bounds(p fleet.Parameter) string {
	switch {
	case p.Integer != nil:
		return fmt.Sprintf("a whole number from %d to %d", p.Integer.Minimum, p.Integer.Maximum)
	case p.Text == nil:
		return "one of " + strings.Join(p.Choices, ", ")
	case p.Text.Pattern != "":
		return fmt.Sprintf("a word of at most %d characters that matches %s", p.Text.MaxLength, p.Text.Pattern)
	}
	return fmt.Sprintf("a word of at most %d letters and digits, which may have - . _ and + inside", p.Text.MaxLength)
}

func admits(p fleet.Parameter, value string) bool {
	switch {
	case p.Integer != nil:
		// Only the plain spelling, since YAML reads 010 as eight.
		n, err := strconv.Atoi(value)
		return err == nil && strconv.Itoa(n) == value && n >= int(p.Integer.Minimum) && n <= int(p.Integer.Maximum)
	case p.Text == nil:
		return slices.Contains(p.Choices, value)
	case len(value) > int(p.Text.MaxLength) || !word.MatchString(value):
		return false
	}
	matches, _ := regexp.MatchString(`^(?:`+cmp.Or(p.Text.Pattern, ".*")+`)$`, value) // Check reports a bad pattern.
	return matches
}

// Admit returns what a cluster should record for a tenant's values, or why not, in words for the tenant.
// Earlier is what it has recorded so far, and nil for a new cluster.
func Admit(parameters []fleet.Parameter, values, earlier fleet.Variables) (fleet.Variables, error) {
	var offered, faults []string
	admitted := fleet.Variables{}
	for _, p := range parameters {
		offered = append(offered, p.Name)
		value, given := values[p.Name]
		first, pinned := earlier[p.Name]
		switch {
		case p.Immutable && pinned:
			if admitted[p.Name] = first; given && value.String() != first.String() {
				faults = append(faults, fmt.Sprintf("%s cannot change from %q", p.Name, first.String()))
			}
		case given && !admits(p, value.String()):
			faults = append(faults, fmt.Sprintf("%s must be %s, and is %.64q", p.Name, Bounds(p), value.String()))
		case given:
			admitted[p.Name] = value
		case p.Immutable:
			admitted[p.Name] = p.Default
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(offered, name) {
			faults = append(faults, fmt.Sprintf("there is no variable %.64q to set, only %s", name, cmp.Or(strings.Join(offered, ", "), "none")))
			break
		}
	}
	if len(faults) > 0 {
		return nil, fmt.Errorf("spec.variables: %s", strings.Join(faults, "; "))
	}
	return admitted, nil
}
