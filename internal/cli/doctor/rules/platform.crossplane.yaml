# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessrequests
  verbs:
  - create
  - delete
  - list
  - update
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shootbindings
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shootbindings/status
  verbs:
  - patch
- apiGroups:
  - install.trellis.dev
  resources:
  - controllerinstallations
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - deploymentrevisions
  verbs:
  - create
  - delete
  - list
  - watch
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplaneinstances
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - services.trellis.dev
  resources:
  - crossplaneinstances/status
  - providerconfigs/status
  verbs:
  - patch
- apiGroups:
  - services.trellis.dev
  resources:
  - providerconfigs
  verbs:
  - get
  - list
  - patch
  - watch
