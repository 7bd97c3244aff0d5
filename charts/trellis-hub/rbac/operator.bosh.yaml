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
  - list
- apiGroups:
  - bosh.trellis.dev
  resources:
  - compilations
  - directors
  verbs:
  - create
  - delete
  - patch
  - update
- apiGroups:
  - bosh.trellis.dev
  resources:
  - uploads
  verbs:
  - delete
  - get
  - list
  - watch
