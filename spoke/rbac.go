package spoke

// The spoke's ServiceAccount is the hub's root credential in its shoot. Charts are
// installed by other accounts, which this one creates and impersonates.

// The spoke's own key and certificate. The chart puts these rules into the release's namespace.
// +kubebuilder:rbac:roleName=spoke,groups="",namespace=trellis-spoke,resources=secrets,verbs=create
// +kubebuilder:rbac:roleName=spoke,groups="",namespace=trellis-spoke,resources=secrets,resourceNames=trellis-spoke,verbs=get;update

// The UID of kube-system is the cluster's identity.
// +kubebuilder:rbac:roleName=spoke,groups="",resources=namespaces,resourceNames=kube-system,verbs=get

// An AccessRequest can ask for namespaces, and the accounts' own goes with the Shoot.
// +kubebuilder:rbac:roleName=spoke,groups="",resources=namespaces,verbs=create
// +kubebuilder:rbac:roleName=spoke,groups="",resources=namespaces,resourceNames=trellis-access,verbs=get;update;delete

// The accounts of AccessRequests. The hub's cache selects them by label, in all namespaces.
// +kubebuilder:rbac:roleName=spoke,groups="",resources=serviceaccounts,verbs=list;watch
// +kubebuilder:rbac:roleName=spoke,groups="",namespace=trellis-access,resources=serviceaccounts,verbs=get;create;update;delete;impersonate
// +kubebuilder:rbac:roleName=spoke,groups="",namespace=trellis-access,resources=serviceaccounts/token,verbs=create

// Their rights, which this account does not hold itself.
// +kubebuilder:rbac:roleName=spoke,groups=rbac.authorization.k8s.io,resources=clusterroles;roles,verbs=get;list;watch;create;update;delete;bind;escalate
// +kubebuilder:rbac:roleName=spoke,groups=rbac.authorization.k8s.io,resources=clusterrolebindings;rolebindings,verbs=get;list;watch;create;update;delete

// Until a shoot has the installer's account, a plan reads and dry-runs a chart's objects as this one,
// because a plan may write nothing. RBAC cannot tell a dry run from a write.
// +kubebuilder:rbac:roleName=spoke.plan,groups=*,resources=*,verbs=get;list;create;update;patch
