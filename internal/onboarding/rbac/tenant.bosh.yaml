# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - bosh.trellis.dev
  resources:
  - azs
  - baseimages
  - deployments
  - extensions
  - networks
  - releases
  - roles
  - teams
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
