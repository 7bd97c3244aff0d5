package crossplanebinding

// +kubebuilder:rbac:roleName=platform.crossplane,groups=fleet.trellis.dev,resources=shootbindings,verbs=list;watch;patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=fleet.trellis.dev,resources=shootbindings/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=crossplaneinstances,verbs=get;list;watch;patch;delete
