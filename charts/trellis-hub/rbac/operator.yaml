# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
- apiGroups:
  - apiextensions.k8s.io
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apps
  resourceNames:
  - trellis-hub
  resources:
  - deployments
  verbs:
  - get
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - list
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessclaims
  - catalogs
  - shootclaims
  verbs:
  - list
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessrequests
  - shootclasses
  - shoots
  verbs:
  - create
  - delete
  - patch
  - update
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shootbindings
  verbs:
  - delete
  - patch
- apiGroups:
  - install.trellis.dev
  resources:
  - backupbuckets
  - backupentries
  - controllerdeployments
  - controllerregistrations
  verbs:
  - create
  - delete
  - patch
  - update
- apiGroups:
  - install.trellis.dev
  resources:
  - controllerinstallations
  verbs:
  - delete
  - patch
- apiGroups:
  - install.trellis.dev
  resources:
  - plans
  verbs:
  - create
  - delete
