# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resourceNames:
  - trellis-gateway
  resources:
  - configmaps
  verbs:
  - get
