package installation

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerinstallations,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerinstallations/status,verbs=patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=deploymentrevisions,verbs=get;list;watch

// Its accounts in shoots, through clusteraccess.
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=list;watch;create;update;delete
