# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - compilations.bosh.trellis.dev
  - directors.bosh.trellis.dev
  - uploads.bosh.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
