package binding

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shootbindings,verbs=get;list;watch;update;patch;delete
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shootbindings/status,verbs=patch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=get;list;watch;create;update;delete

// A pool's Shoots are marked. Those of imported clusters, which need the gateway, are made and deleted, in a namespace of their own.
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform.gateway,groups=fleet.trellis.dev,resources=shoots,verbs=create;delete
// +kubebuilder:rbac:roleName=platform.gateway,groups="",resources=namespaces,verbs=create
