package state

import (
	"strings"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// WithoutFailures takes from a registration's message the failures that are listed beside it.
func WithoutFailures(message string, listed []install.ShootFailure) string {
	for _, failure := range listed {
		if failure.Message != "" {
			message = strings.Replace(message, "; "+failure.Shoot+": "+failure.Message, "", 1)
		}
	}
	return message
}
