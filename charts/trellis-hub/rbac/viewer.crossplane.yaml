# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplaneinstances
  - providerconfigs
  verbs:
  - get
  - list
  - watch
