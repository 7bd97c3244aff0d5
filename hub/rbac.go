package hub

// The process's own rights. hack/rbac says what a marker's roleName means.

// A request for a Namespace counts as made in it, so a Role is enough. The chart's release has created it.
// +kubebuilder:rbac:roleName=platform,groups="",namespace=trellis-system,resources=namespaces,resourceNames=trellis-system,verbs=get

// Each tenant is a namespace, and reading kube-system is the probe.
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=namespaces,resourceNames=kube-system,verbs=get
