package deployment

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerdeployments,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerdeployments/status,verbs=patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=deploymentrevisions,verbs=get;list;watch;create;delete
