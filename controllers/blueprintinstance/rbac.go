package blueprintinstance

// +kubebuilder:rbac:roleName=platform.cluster-api,groups=fleet.trellis.dev,resources=blueprintinstances,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=fleet.trellis.dev,resources=blueprintinstances/status,verbs=patch
// +kubebuilder:rbac:roleName=platform.cluster-api,groups="",resources=namespaces,verbs=get;list;create;delete
// +kubebuilder:rbac:roleName=crds.cluster-api,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=blueprintinstances.fleet.trellis.dev
// +kubebuilder:rbac:roleName=viewer.cluster-api,groups=fleet.trellis.dev,resources=blueprintinstances,verbs=get;list;watch
// +kubebuilder:rbac:roleName=operator.cluster-api,groups=fleet.trellis.dev,resources=blueprintinstances,verbs=patch;delete

// What a template can hold without a further role.
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=cluster.x-k8s.io,resources=clusters;clusterclasses;machinedeployments;machinepools;machinehealthchecks;machinedrainrules,verbs=get;create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=cluster.x-k8s.io,resources=machinedeployments;machinepools;machinesets,verbs=list
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=controlplane.cluster.x-k8s.io,resources=kubeadmcontrolplanes;kubeadmcontrolplanetemplates,verbs=get;create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=bootstrap.cluster.x-k8s.io,resources=kubeadmconfigs;kubeadmconfigtemplates,verbs=get;create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=addons.cluster.x-k8s.io,resources=clusterresourcesets,verbs=get;create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups=infrastructure.trellis.dev,resources=baremetalclusters;baremetalclustertemplates;baremetalmachinetemplates,verbs=get;create;patch;delete
// +kubebuilder:rbac:roleName=platform.cluster-api,groups="",resources=configmaps,verbs=get;create;patch;delete
