package backup

// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=backupbuckets;backupentries,verbs=get;list;watch;patch
// +kubebuilder:rbac:roleName=platform,groups=install.trellis.dev,resources=backupbuckets/status;backupentries/status,verbs=patch

// Its accounts in shoots, through clusteraccess.
// +kubebuilder:rbac:roleName=platform,groups=fleet.trellis.dev,resources=accessrequests,verbs=list;watch;create;update;delete
