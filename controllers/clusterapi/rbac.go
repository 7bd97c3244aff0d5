package clusterapi

// +kubebuilder:rbac:roleName=platform.cluster-api,groups=cluster.x-k8s.io,resources=clusters,verbs=list;watch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=fleet.trellis.dev,resources=shoots,verbs=create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups="",resources=secrets,verbs=create
