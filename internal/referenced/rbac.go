package referenced

// A Shoot can be in any namespace. Watching only metadata takes the same rights as watching content.
// +kubebuilder:rbac:roleName=platform,groups="",resources=secrets;configmaps,verbs=get;list;watch
