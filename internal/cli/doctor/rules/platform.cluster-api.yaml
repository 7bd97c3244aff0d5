# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
- apiGroups:
  - addons.cluster.x-k8s.io
  resources:
  - clusterresourcesets
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - bootstrap.cluster.x-k8s.io
  resources:
  - kubeadmconfigs
  - kubeadmconfigtemplates
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusterclasses
  - machinedrainrules
  - machinehealthchecks
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machinedeployments
  - machinepools
  verbs:
  - create
  - delete
  - get
  - list
  - patch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machines
  verbs:
  - list
  - watch
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - machinesets
  verbs:
  - list
- apiGroups:
  - controlplane.cluster.x-k8s.io
  resources:
  - kubeadmcontrolplanes
  - kubeadmcontrolplanetemplates
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - blueprintinstances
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
  - blueprintinstances/status
  verbs:
  - patch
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
  verbs:
  - create
  - delete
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
  - infrastructure.trellis.dev
  resources:
  - baremetalclustertemplates
  - baremetalmachinetemplates
  verbs:
  - create
  - delete
  - get
  - patch
- apiGroups:
  - infrastructure.trellis.dev
  resources:
  - baremetalmachines
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - metal3.io
  resources:
  - baremetalhosts
  verbs:
  - get
  - list
  - patch
  - watch
