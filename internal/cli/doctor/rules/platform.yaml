# Generated from +kubebuilder:rbac markers by `make generate`. DO NOT EDIT.
cluster:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - get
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
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resourceNames:
  - trellis-requester
  resources:
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
  verbs:
  - get
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - accessrequests
  - shootbindings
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
  - accessrequests/status
  - shootbindings/status
  - shootclasses/status
  - shoots/status
  verbs:
  - patch
- apiGroups:
  - fleet.trellis.dev
  resources:
  - shootclasses
  - shoots
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - backupbuckets
  - backupentries
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - backupbuckets/status
  - backupentries/status
  - controllerdeployments/status
  - controllerinstallations/status
  - controllerregistrations/status
  - plans/status
  verbs:
  - patch
- apiGroups:
  - install.trellis.dev
  resources:
  - controllerdeployments
  - controllerregistrations
  verbs:
  - create
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - controllerinstallations
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - deploymentrevisions
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - plans
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - install.trellis.dev
  resources:
  - rollouts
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
    resourceNames:
    - trellis-system
    resources:
    - namespaces
    verbs:
    - get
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
  - apiGroups:
    - coordination.k8s.io
    resources:
    - leases
    verbs:
    - create
    - delete
    - get
    - list
    - patch
    - update
