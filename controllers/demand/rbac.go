package demand

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerinstallations,verbs=list;watch;create;update;delete
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerregistrations;controllerdeployments;backupbuckets;backupentries,verbs=list;watch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots/status,verbs=patch
