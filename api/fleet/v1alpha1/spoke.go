package v1alpha1

// Annotations that say which spoke may stand for a Shoot. They go with the Shoot,
// so a later one of the same name accepts no earlier key, and a restored one does.
const (
	// AnnotationJoinToken is the SHA-256 hash of the Shoot's latest join token.
	AnnotationJoinToken = "trellis.dev/join-token"
	// AnnotationJoinExpires is when that token ends if no spoke has used it.
	AnnotationJoinExpires = "trellis.dev/join-expires"
	// AnnotationSpokeKey is the SHA-256 hash of the one public key that the gateway accepts for the Shoot.
	AnnotationSpokeKey = "trellis.dev/spoke-key"
)

// SpokeConnection is a tunnel that an agent in the cluster opens to the hub's gateway.
type SpokeConnection struct{}

// AcceptedSpokeKey returns the hash of the key that the Shoot's spoke holds, or "" if none has joined.
// Status stands in where a tool has replaced the annotations, but never beside a new join token.
func (in *Shoot) AcceptedSpokeKey() string {
	switch {
	case in.Spec.Connection.Spoke == nil:
		return ""
	case in.Annotations[AnnotationSpokeKey] != "" || in.Annotations[AnnotationJoinToken] != "":
		return in.Annotations[AnnotationSpokeKey]
	}
	return in.Status.SpokeKey
}
