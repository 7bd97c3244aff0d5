# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessrequests
  - shootbindings
  - shootclasses
  - shoots
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - backupbuckets
  - backupentries
  - controllerdeployments
  - controllerinstallations
  - controllerregistrations
  - deploymentrevisions
  - plans
  - rollouts
  verbs:
  - get
  - list
  - watch
