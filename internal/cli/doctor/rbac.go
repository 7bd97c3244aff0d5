package doctor

// An operator can make every check on the platform.
// +kubebuilder:rbac:roleName=operator,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get
// +kubebuilder:rbac:roleName=operator,groups=apps,resources=deployments,verbs=get,resourceNames=trellis-hub
// +kubebuilder:rbac:roleName=operator,groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
// +kubebuilder:rbac:roleName=operator,groups=coordination.k8s.io,resources=leases,verbs=list

// That includes looking for stuck deletions among the kinds that a viewer does not see.
// +kubebuilder:rbac:roleName=operator,groups=fleet.trellis.dev,resources=shootclaims;accessclaims;catalogs,verbs=list
// +kubebuilder:rbac:roleName=operator.crossplane,groups=services.trellis.dev,resources=crossplanes,verbs=list
// +kubebuilder:rbac:roleName=operator.bosh,groups=bosh.trellis.dev,resources=azs;baseimages;deployments;extensions;networks;releases;roles;teams;uploads,verbs=list
