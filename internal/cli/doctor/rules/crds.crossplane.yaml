# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - crossplaneinstances.services.trellis.dev
  - providerconfigs.services.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
