package reconciler

// An event lies in its object's namespace, and a repeated one is patched.
// +kubebuilder:rbac:roleName=platform,groups=events.k8s.io,resources=events,verbs=create;patch
