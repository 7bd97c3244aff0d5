package common

// The admission policy trellis-requester guards these annotations.
const (
	// AnnotationRequester on an AccessRequest or an AccessClaim is the user name of whoever wrote its spec.
	AnnotationRequester = "trellis.dev/requester"
	// AnnotationRequesterPrefix and another annotation's key holds the user name of whoever wrote
	// that annotation, a line feed, and the value that they wrote, which is empty for a removal.
	AnnotationRequesterPrefix = "requester."
	// AnnotationAudit is the hub's. It starts with the object's UID, so another UID shows that the object was restored.
	AnnotationAudit = "trellis.dev/audit"
)

// Requester is who asked for something.
type Requester struct {
	// name of the user, as the API server knows them. It is absent if none was given.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Name string `json:"name,omitempty"`

	// verified means that the API server has checked the name against the caller.
	// +optional
	Verified bool `json:"verified"`
}
