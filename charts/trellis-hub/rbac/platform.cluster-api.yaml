# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  - machines
  verbs:
  - list
  - watch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shoots
  verbs:
  - create
  - delete
  - patch
- apiGroups:
  - infrastructure.trellis.dev
  resources:
  - baremetalclusters
  - baremetalmachines
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - infrastructure.trellis.dev
  resources:
  - baremetalclusters/status
  - baremetalmachines/status
  verbs:
  - patch
- apiGroups:
  - metal3.io
  resources:
  - baremetalhosts
  verbs:
  - get
  - list
  - patch
  - watch
