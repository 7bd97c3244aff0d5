package shoot

// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=shoots/status,verbs=patch

// A deletion waits for installations, and removes the controllers' requests and the stored credential.
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=controllerinstallations,verbs=list;watch
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=list;watch;delete
// +kubebuilder:rbac:roleName=platform,groups="",resources=secrets,verbs=delete
