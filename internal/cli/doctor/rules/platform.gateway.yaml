# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shoots
  verbs:
  - create
  - delete
  - get
  - patch
namespaces:
  trellis-system:
  - apiGroups:
    - ""
    resourceNames:
    - trellis-gateway
    resources:
    - configmaps
    verbs:
    - get
    - update
  - apiGroups:
    - ""
    resources:
    - configmaps
    - secrets
    verbs:
    - create
  - apiGroups:
    - ""
    resourceNames:
    - trellis-gateway-ca
    resources:
    - secrets
    verbs:
    - get
    - update
