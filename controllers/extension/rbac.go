package extension

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots,verbs=get;list;watch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots/status,verbs=patch

// Its accounts in shoots, through clusteraccess.
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=list;watch;create;update;delete
