# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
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
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - trellis-requester
  resources:
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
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
  - accessclaims
  - shootclaims
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessclaims/status
  - shootclaims/status
  verbs:
  - patch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - catalogs
  verbs:
  - create
  - delete
  - list
  - update
  - watch
