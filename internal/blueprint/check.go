package blueprint

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
)

const revisionLength = 12

// Revision is a digest of a recipe. A field that a later version adds must be left out when it is empty.
func Revision(recipe fleet.Recipe) string {
	encoded, _ := json.Marshal(recipe) // Text and numbers always marshal.
	return names.Digest("recipe/1", string(encoded))[:revisionLength]
}

// Check says what is wrong with a class's blueprint. It renders it with the defaults and the first slot.
func Check(b *fleet.Blueprint) error {
	sample := &fleet.BlueprintInstance{Spec: fleet.BlueprintInstanceSpec{Recipe: b.Recipe}}
	sample.Name = "sample"
	given := slices.Concat([]string{variableName, variableNamespace}, slices.Collect(maps.Keys(b.Variables)))
	for i, p := range b.Parameters {
		if p.Text != nil {
			if _, err := regexp.Compile(p.Text.Pattern); err != nil {
				return fmt.Errorf("parameters[%d].text.pattern: %w", i, err)
			}
		}
		if !admits(p, p.Default.String()) {
			return fmt.Errorf("parameters[%d].default: it must be %s", i, Bounds(p))
		}
		given = append(given, p.Name)
	}
	if len(b.Slots) > 0 {
		sample.Spec.Slot = &b.Slots[0]
		first := slices.Sorted(maps.Keys(b.Slots[0].Variables))
		for i, slot := range b.Slots {
			if !slices.Equal(slices.Sorted(maps.Keys(slot.Variables)), first) {
				return fmt.Errorf("slots[%d].variables: it must have the same names as the first slot, %q", i, first)
			}
		}
		given = append(given, first...)
	}
	slices.Sort(given)
	for i := 1; i < len(given); i++ {
		if given[i] == given[i-1] {
			return fmt.Errorf("variables: %s comes from two of the hub, variables, parameters and slots", given[i])
		}
	}
	_, err := Render(sample)
	return err
}
