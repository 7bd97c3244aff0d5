package crds

// A server-side apply names its object, so even create can be narrowed. A new CRD needs a name here.
// +kubebuilder:rbac:roleName=crds,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=accessrequests.fleet.trellis.dev;shoots.fleet.trellis.dev;shootclasses.fleet.trellis.dev;shootbindings.fleet.trellis.dev;backupbuckets.install.trellis.dev;backupentries.install.trellis.dev;controllerdeployments.install.trellis.dev;controllerinstallations.install.trellis.dev;controllerregistrations.install.trellis.dev;deploymentrevisions.install.trellis.dev;plans.install.trellis.dev;rollouts.install.trellis.dev
// +kubebuilder:rbac:roleName=onboarding,groups=apiextensions.k8s.io,resources=customresourcedefinitions,verbs=get;create;patch,resourceNames=accessclaims.fleet.trellis.dev;catalogs.fleet.trellis.dev;shootclaims.fleet.trellis.dev
