# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - multicluster.x-k8s.io
  resources:
  - clusterprofiles
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - multicluster.x-k8s.io
  resources:
  - clusterprofiles/status
  verbs:
  - patch
  - update
