# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - bosh.trellis.dev
  resources:
  - compilations
  - directors
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - bosh.trellis.dev
  resources:
  - compilations/status
  - directors/status
  verbs:
  - patch
- apiGroups:
  - bosh.trellis.dev
  resources:
  - uploads
  verbs:
  - create
  - delete
  - get
  - list
  - update
  - watch
namespaces:
  trellis-system:
  - apiGroups:
    - ""
    resources:
    - secrets
    verbs:
    - create
    - delete
    - update
