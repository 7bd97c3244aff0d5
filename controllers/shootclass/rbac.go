package shootclass

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shootclasses,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shootclasses/status,verbs=patch
