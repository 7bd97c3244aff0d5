# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - accessrequests.fleet.trellis.dev
  - backupbuckets.install.trellis.dev
  - backupentries.install.trellis.dev
  - controllerdeployments.install.trellis.dev
  - controllerinstallations.install.trellis.dev
  - controllerregistrations.install.trellis.dev
  - deploymentrevisions.install.trellis.dev
  - plans.install.trellis.dev
  - rollouts.install.trellis.dev
  - shootbindings.fleet.trellis.dev
  - shootclasses.fleet.trellis.dev
  - shoots.fleet.trellis.dev
  resources:
  - customresourcedefinitions
  verbs:
  - create
  - get
  - patch
