# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - azs.bosh.trellis.dev
  - baseimages.bosh.trellis.dev
  - deployments.bosh.trellis.dev
  - extensions.bosh.trellis.dev
  - networks.bosh.trellis.dev
  - releases.bosh.trellis.dev
  - roles.bosh.trellis.dev
  - teams.bosh.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
- apiGroups:
  - bosh.trellis.dev
  resources:
  - azs
  - baseimages
  - deployments
  - extensions
  - networks
  - releases
  - teams
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - bosh.trellis.dev
  resources:
  - azs/status
  - baseimages/status
  - deployments/status
  - extensions/status
  - networks/status
  - releases/status
  - teams/status
  verbs:
  - patch
- apiGroups:
  - bosh.trellis.dev
  resources:
  - roles
  verbs:
  - get
  - list
  - watch
