package chartstore

// +kubebuilder:rbac:roleName=platform,groups="",namespace=trellis-system,resources=secrets,verbs=get;list;create;patch;delete
