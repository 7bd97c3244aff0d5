package gateway

// The gateway's CA, and where it says how it is reached. Kubernetes cannot narrow a plain create by name.
// +kubebuilder:rbac:roleName=platform.gateway,groups="",namespace=trellis-system,resources=secrets;configmaps,verbs=create
// +kubebuilder:rbac:roleName=platform.gateway,groups="",namespace=trellis-system,resources=secrets,resourceNames=trellis-gateway-ca,verbs=get;update
// +kubebuilder:rbac:roleName=platform.gateway,groups="",namespace=trellis-system,resources=configmaps,resourceNames=trellis-gateway,verbs=get;update

// A join is recorded on the Shoot.
// +kubebuilder:rbac:roleName=platform.gateway,groups=fleet.trellis.dev,resources=shoots,verbs=get;patch

// join-token reads the gateway's address and CA.
// +kubebuilder:rbac:roleName=operator.gateway,groups="",resources=configmaps,resourceNames=trellis-gateway,verbs=get
