package boshdirector

// +kubebuilder:rbac:roleName=platform.bosh,groups=bosh.trellis.dev,resources=directors;compilations,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.bosh,groups=bosh.trellis.dev,resources=directors/status;compilations/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.bosh,groups=bosh.trellis.dev,resources=uploads,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:roleName=crds.bosh,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=compilations.bosh.trellis.dev;directors.bosh.trellis.dev;uploads.bosh.trellis.dev

// An Upload can hold a tenant's signed URL, so a viewer does not read those.
// +kubebuilder:rbac:roleName=viewer.bosh,groups=bosh.trellis.dev,resources=directors;compilations,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator.bosh,groups=bosh.trellis.dev,resources=directors;compilations,verbs=create;update;patch;delete
// +kubebuilder:rbac:roleName=operator.bosh,groups=bosh.trellis.dev,resources=uploads,verbs=get;list;watch;delete
