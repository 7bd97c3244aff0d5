# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - crossplanes.services.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shootclaims
  verbs:
  - get
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplanes
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplanes/status
  verbs:
  - patch
