package dashboard

// A shoot's page shows its events, to callers who may list them too.
// +kubebuilder:rbac:roleName=platform,groups="",resources=events,verbs=list
// +kubebuilder:rbac:roleName=viewer,groups="",resources=events,verbs=get;list;watch

// Where it needs a token, the dashboard asks whose that is and what they may do.
// +kubebuilder:rbac:roleName=platform.dashboard,groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:roleName=platform.dashboard,groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create
