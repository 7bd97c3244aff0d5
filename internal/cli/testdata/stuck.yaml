# Objects that stay when they are deleted, because they have the hub's finalizer.
apiVersion: v1
kind: List
items:
  - apiVersion: fleet.trellis.dev/v1alpha1
    kind: Shoot
    metadata: {name: gone, namespace: stuck, finalizers: &hub [trellis.dev/finalizer]}
    spec: {connection: {spoke: {}}}
  - apiVersion: fleet.trellis.dev/v1alpha1
    kind: Shoot
    metadata: {name: paused, namespace: stuck, finalizers: *hub, annotations: {trellis.dev/paused: "true"}}
    spec: {connection: {spoke: {}}}
  - apiVersion: install.trellis.dev/v1alpha1
    kind: ControllerInstallation
    metadata: {name: failing, namespace: stuck, finalizers: *hub}
    spec: {shootRef: {name: gone}, release: {namespace: dns, name: dns}, source: {kind: ControllerRegistration, name: dns}}
  - apiVersion: install.trellis.dev/v1alpha1
    kind: BackupBucket
    metadata: {name: failing, namespace: stuck, finalizers: *hub}
    spec: {shootRef: {name: gone}, provider: {type: s3}, deletionPolicy: Delete, deletionGracePeriod: 0s}
  - apiVersion: install.trellis.dev/v1alpha1
    kind: BackupBucket
    metadata: {name: of-entry-in-grace, namespace: stuck, finalizers: *hub}
    spec: {shootRef: {name: gone}, provider: {type: s3}, deletionGracePeriod: 0s}
  - apiVersion: install.trellis.dev/v1alpha1
    kind: BackupEntry
    metadata: {name: in-grace, namespace: stuck, finalizers: *hub}
    spec: {shootRef: {name: gone}, bucketRef: {name: of-entry-in-grace}, deletionGracePeriod: 24h}
  - apiVersion: install.trellis.dev/v1alpha1
    kind: BackupEntry
    metadata: {name: on-paused, namespace: stuck, finalizers: *hub}
    spec: {shootRef: {name: paused}, bucketRef: {name: other}, deletionGracePeriod: 0s}
  - apiVersion: services.trellis.dev/v1alpha1
    kind: CrossplaneInstance
    metadata: {name: used, finalizers: *hub}
    spec:
      claimRef: {namespace: stuck, name: app}
      shootRef: {namespace: stuck, name: gone}
      seen: {uid: a, generation: 1, items: &items [{kind: Crossplane, name: crossplane, version: 2.0.0}]}
      order: *items
  - apiVersion: infrastructure.trellis.dev/v1alpha1
    kind: BareMetalMachine
    metadata: {name: dead, namespace: stuck, finalizers: *hub}
    spec: {image: {url: "https://images.invalid/a.qcow2", checksum: "https://images.invalid/a.sum"}}
  - apiVersion: bosh.trellis.dev/v1alpha1
    kind: Director
    metadata: {name: dead, finalizers: *hub}
    spec: {url: "https://director.invalid", uaaURL: "https://uaa.invalid", uaaClient: hub, uaaClientSecretRef: {name: uaa}, namespaceSelector: {}}
  - apiVersion: bosh.trellis.dev/v1alpha1
    kind: Team
    metadata: {name: team, namespace: stuck, finalizers: *hub}
    spec: {director: dead}
  - apiVersion: fleet.trellis.dev/v1alpha1
    kind: ShootClaim
    metadata: {name: app, namespace: stuck, finalizers: *hub}
    spec: {className: used}
  - apiVersion: fleet.trellis.dev/v1alpha1
    kind: ShootClass
    metadata: {name: used, finalizers: *hub}
    spec: {source: {pool: {shootSelector: {matchLabels: {pool: dev}}}}}
