package rollout

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerregistrations,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerregistrations/status,verbs=patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=rollouts,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerinstallations,verbs=list;watch;update
