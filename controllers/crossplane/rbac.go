package crossplane

// +kubebuilder:rbac:roleName=onboarding.crossplane,groups=services.trellis.dev,resources=crossplanes,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=onboarding.crossplane,groups=services.trellis.dev,resources=crossplanes/status,verbs=patch
// +kubebuilder:rbac:roleName=onboarding.crossplane,groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:roleName=onboarding.crossplane,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=crossplanes.services.trellis.dev

// Whether the claim is being deleted too.
// +kubebuilder:rbac:roleName=onboarding.crossplane,groups=fleet.trellis.dev,resources=shootclaims,verbs=get
// +kubebuilder:rbac:roleName=onboarding.crossplane,groups="",resources=namespaces,verbs=get

// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=crossplaneinstances,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:roleName=platform.crossplane,groups=fleet.trellis.dev,resources=shootbindings,verbs=get;list;watch;patch

// +kubebuilder:rbac:roleName=tenant.crossplane,groups=services.trellis.dev,resources=crossplanes,verbs=get;list;watch;create;update;patch;delete
