# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - infrastructure.trellis.dev
  resources:
  - baremetalclusters
  - baremetalclustertemplates
  - baremetalmachines
  - baremetalmachinetemplates
  verbs:
  - get
  - list
  - watch
