package plan

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=plans,verbs=list;watch;delete
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=plans/status,verbs=patch

// A proposal gets its defaults from a dry run, which takes the rights of the real write.
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerdeployments;controllerregistrations,verbs=get;create;update
