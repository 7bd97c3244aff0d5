# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplanes
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
