# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - fleet.trellis.dev
  resources:
  - blueprintinstances
  verbs:
  - delete
  - patch
- apiGroups:
  - infrastructure.trellis.dev
  resources:
  - baremetalclusters
  - baremetalclustertemplates
  - baremetalmachines
  - baremetalmachinetemplates
  verbs:
  - create
  - delete
  - patch
  - update
