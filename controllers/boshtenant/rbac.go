package boshtenant

// +kubebuilder:rbac:roleName=onboarding.bosh,groups=bosh.trellis.dev,resources=azs;baseimages;deployments;extensions;networks;releases;teams,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=onboarding.bosh,groups=bosh.trellis.dev,resources=azs/status;baseimages/status;deployments/status;extensions/status;networks/status;releases/status;teams/status,verbs=patch
// +kubebuilder:rbac:roleName=onboarding.bosh,groups=bosh.trellis.dev,resources=roles,verbs=get;list;watch
// +kubebuilder:rbac:roleName=onboarding.bosh,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=azs.bosh.trellis.dev;baseimages.bosh.trellis.dev;deployments.bosh.trellis.dev;extensions.bosh.trellis.dev;networks.bosh.trellis.dev;releases.bosh.trellis.dev;roles.bosh.trellis.dev;teams.bosh.trellis.dev

// The teams' secrets.
// +kubebuilder:rbac:roleName=platform.bosh,groups="",namespace=trellis-system,resources=secrets,verbs=create;update;delete

// +kubebuilder:rbac:roleName=tenant.bosh,groups=bosh.trellis.dev,resources=azs;baseimages;deployments;extensions;networks;releases;roles;teams,verbs=get;list;watch;create;update;patch;delete
