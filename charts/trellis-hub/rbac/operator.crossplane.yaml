# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplaneinstances
  verbs:
  - delete
  - patch
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplanes
  verbs:
  - list
- apiGroups:
  - services.trellis.dev
  resources:
  - providerconfigs
  verbs:
  - create
  - delete
  - patch
  - update
