package claim

// +kubebuilder:rbac:roleName=onboarding,groups=fleet.trellis.dev,resources=shootclaims;accessclaims,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=onboarding,groups=fleet.trellis.dev,resources=shootclaims/status;accessclaims/status,verbs=patch
// +kubebuilder:rbac:roleName=onboarding,groups=fleet.trellis.dev,resources=catalogs,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:roleName=onboarding,groups=events.k8s.io,resources=events,verbs=create;patch
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=namespaces,verbs=get

// Kubeconfigs and join commands go to any tenant's namespace. RBAC cannot narrow this to the hub's own Secrets.
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=secrets,verbs=get;list;watch;create;update;delete

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shootbindings,verbs=get;list;watch;create;update;delete
