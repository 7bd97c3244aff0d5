package hub

// The process's own rights. hack/rbac says what a marker's roleName means.

// A request for a Namespace counts as made in it, so a Role is enough. The chart's release has created it.
// +kubebuilder:rbac:roleName=platform,groups="",namespace=trellis-system,resources=namespaces,resourceNames=trellis-system,verbs=get

// Each tenant is a namespace, and reading kube-system is the probe.
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=namespaces,verbs=list;watch
// +kubebuilder:rbac:roleName=onboarding,groups="",resources=namespaces,resourceNames=kube-system,verbs=get

// ClusterProfiles, to connect through and to publish.
// +kubebuilder:rbac:roleName=platform.cluster-profiles,groups=multicluster.x-k8s.io,resources=clusterprofiles,verbs=get;list;watch
// +kubebuilder:rbac:roleName=platform.cluster-profile-publishing,groups=multicluster.x-k8s.io,resources=clusterprofiles,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-profile-publishing,groups=multicluster.x-k8s.io,resources=clusterprofiles/status,verbs=update;patch
