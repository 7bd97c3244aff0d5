package delivery

// The copies of generated Secrets, beside their Shoot.
// +kubebuilder:rbac:roleName=platform,groups="",resources=secrets,verbs=create;update;delete
