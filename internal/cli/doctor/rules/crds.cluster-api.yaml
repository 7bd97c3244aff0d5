# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - baremetalclusters.infrastructure.trellis.dev
  - baremetalclustertemplates.infrastructure.trellis.dev
  - baremetalmachines.infrastructure.trellis.dev
  - baremetalmachinetemplates.infrastructure.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - blueprintinstances.fleet.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
