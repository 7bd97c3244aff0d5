package accessrequest

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests/status,verbs=patch

// The kubeconfig is applied beside its request.
// +kubebuilder:rbac:roleName=platform,groups="",resources=secrets,verbs=create;patch;delete
