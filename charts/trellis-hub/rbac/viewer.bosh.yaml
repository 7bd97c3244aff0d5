# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - bosh.trellis.dev
  resources:
  - compilations
  - directors
  verbs:
  - get
  - list
  - watch
