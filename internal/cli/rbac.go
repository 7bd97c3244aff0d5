package cli

// A viewer runs status, why, access --list, and rollout status and history. It reads no Secret.
// +kubebuilder:rbac:roleName=viewer,groups=fleet.trellis.dev,resources=shoots;accessrequests;shootclasses;shootbindings,verbs=get;list;watch
// +kubebuilder:rbac:roleName=viewer,groups=install.trellis.dev,resources=backupbuckets;backupentries;controllerdeployments;controllerinstallations;controllerregistrations;deploymentrevisions;plans;rollouts,verbs=get;list;watch
// +kubebuilder:rbac:roleName=viewer,groups="",resources=namespaces,verbs=get

// An operator has a viewer's rights too, and writes the kinds that are not the hub's own.
// +kubebuilder:rbac:roleName=operator,groups=fleet.trellis.dev,resources=shoots;accessrequests;shootclasses,verbs=create;update;patch;delete
// +kubebuilder:rbac:roleName=operator,groups=install.trellis.dev,resources=backupbuckets;backupentries;controllerdeployments;controllerregistrations,verbs=create;update;patch;delete
// +kubebuilder:rbac:roleName=operator,groups=install.trellis.dev,resources=plans,verbs=create;delete

// Deleting a binding takes a shoot from its tenant.
// +kubebuilder:rbac:roleName=operator,groups=fleet.trellis.dev,resources=shootbindings,verbs=patch;delete

// Pausing an installation is an annotation, and deleting one installs it afresh.
// +kubebuilder:rbac:roleName=operator,groups=install.trellis.dev,resources=controllerinstallations,verbs=patch;delete

// register stores a credential, access reads one, and install and plan store charts.
// +kubebuilder:rbac:roleName=operator,groups="",resources=secrets,verbs=get;list;create;update;patch;delete

// A tenant runs claim, kubeconfig and catalog, in the namespace where this is bound.
// +kubebuilder:rbac:roleName=tenant,groups=fleet.trellis.dev,resources=shootclaims;accessclaims,verbs=get;list;watch;create;update;patch;delete
// +kubebuilder:rbac:roleName=tenant,groups=fleet.trellis.dev,resources=catalogs,verbs=get;list;watch
// +kubebuilder:rbac:roleName=tenant,groups="",resources=secrets;events,verbs=get;list;watch
