package crossplaneinstance

// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=crossplaneinstances,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=crossplaneinstances/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=install.trellis.dev,resources=controllerinstallations,verbs=get;list;watch;create;patch;delete

// Its accounts in shoots, through clusteraccess.
// +kubebuilder:rbac:roleName=platform.crossplane,groups=fleet.trellis.dev,resources=accessrequests,verbs=list;watch;create;update;delete
