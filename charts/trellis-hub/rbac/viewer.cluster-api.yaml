# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - fleet.trellis.dev
  resources:
  - blueprintinstances
  verbs:
  - get
  - list
  - watch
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
