# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - events
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessclaims
  - shootclaims
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - catalogs
  verbs:
  - get
  - list
  - watch
