package baremetal

// +kubebuilder:rbac:roleName=platform.cluster-api,groups=infrastructure.trellis.dev,resources=baremetalclusters;baremetalmachines,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=infrastructure.trellis.dev,resources=baremetalclusters/status;baremetalmachines/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=cluster.x-k8s.io,resources=clusters;machines,verbs=list;watch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=metal3.io,resources=baremetalhosts,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups="",resources=namespaces,verbs=get
// +kubebuilder:rbac:roleName=platform.cluster-api,groups="",resources=secrets,verbs=get;create;delete
// +kubebuilder:rbac:roleName=crds.cluster-api,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=baremetalclusters.infrastructure.trellis.dev;baremetalclustertemplates.infrastructure.trellis.dev;baremetalmachines.infrastructure.trellis.dev;baremetalmachinetemplates.infrastructure.trellis.dev
// +kubebuilder:rbac:roleName=viewer.cluster-api,groups=infrastructure.trellis.dev,resources=baremetalclusters;baremetalclustertemplates;baremetalmachines;baremetalmachinetemplates,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator.cluster-api,groups=infrastructure.trellis.dev,resources=baremetalclusters;baremetalclustertemplates;baremetalmachines;baremetalmachinetemplates,verbs=create;update;patch;delete
