package pershoot

// Whether an object's namespace is being deleted.
// +kubebuilder:rbac:roleName=platform,groups="",resources=namespaces,verbs=get
