# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
- bosh
- cluster-api
- cluster-profile-publishing
- cluster-profiles
- crossplane
- dashboard
- gateway
