package join

import (
	"slices"
	"strings"
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// AnnotationSpent lists the hashes of a Shoot's tokens that were used or replaced, newest first.
// A GitOps tool may put any of them back as the Shoot's token, and leaves this annotation alone.
const AnnotationSpent = "trellis.dev/spent-join-tokens"

const maxSpent = 32

func spent(shoot *fleet.Shoot) []string { return strings.Fields(shoot.Annotations[AnnotationSpent]) }

// IsSpent reports whether a Shoot's token was used or replaced.
func IsSpent(shoot *fleet.Shoot) bool {
	return slices.Contains(spent(shoot), shoot.Annotations[fleet.AnnotationJoinToken])
}

// Spend returns the value of AnnotationSpent that includes the Shoot's token.
func Spend(shoot *fleet.Shoot) string {
	hashes := spent(shoot)
	if token := shoot.Annotations[fleet.AnnotationJoinToken]; token != "" && !IsSpent(shoot) {
		hashes = append([]string{token}, hashes...)
	}
	return strings.Join(hashes[:min(len(hashes), maxSpent)], " ")
}

// IsRejoining reports whether a Shoot has a usable token that is newer than its last join.
// That token takes the place of the key, which applying a manifest does not remove.
func IsRejoining(shoot *fleet.Shoot, now time.Time) bool {
	return shoot.Annotations[fleet.AnnotationJoinToken] != "" && len(spent(shoot)) > 0 && !IsSpent(shoot) && now.Before(Expiry(shoot))
}
