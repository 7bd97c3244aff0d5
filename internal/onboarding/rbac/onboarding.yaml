# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - list
  - watch
- apiGroups:
  - ""
  resourceNames:
  - kube-system
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - accessclaims.fleet.trellis.dev
  - catalogs.fleet.trellis.dev
  - shootclaims.fleet.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
