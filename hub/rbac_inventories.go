package hub

// +kubebuilder:rbac:roleName=platform.cluster-profiles,groups=multicluster.x-k8s.io,resources=clusterprofiles,verbs=get;list;watch

// +kubebuilder:rbac:roleName=platform.cluster-profile-publishing,groups=multicluster.x-k8s.io,resources=clusterprofiles,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-profile-publishing,groups=multicluster.x-k8s.io,resources=clusterprofiles/status,verbs=update;patch
