package providerconfig

// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=providerconfigs;crossplaneinstances,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=services.trellis.dev,resources=providerconfigs/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.crossplane,groups=install.trellis.dev,resources=deploymentrevisions,verbs=list;watch;create;delete
// +kubebuilder:rbac:roleName=crds.crossplane,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=crossplaneinstances.services.trellis.dev;providerconfigs.services.trellis.dev

// Operators write the catalogue, and annotate or delete an instance.
// +kubebuilder:rbac:roleName=viewer.crossplane,groups=services.trellis.dev,resources=providerconfigs;crossplaneinstances,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator.crossplane,groups=services.trellis.dev,resources=providerconfigs,verbs=create;update;patch;delete
// +kubebuilder:rbac:roleName=operator.crossplane,groups=services.trellis.dev,resources=crossplaneinstances,verbs=patch;delete
