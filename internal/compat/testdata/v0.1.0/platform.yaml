# Written by `make snapshot`. Do not edit. sha256:28e8bf5ca73d5cf838ab5a9a61c6dd384c9d202e552864373f56867e70732c87
apiVersion: v1
data:
  binary: /wD+
  token: bm90LWEtcmVhbC10b2tlbg==
  unused: eA==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T12:42:05Z"
  name: api
  namespace: trellis-system
  uid: 15d06d7f-9d2a-47a1-b627-939df8468fbf
type: Opaque
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  creationTimestamp: "2026-12-31T12:42:05Z"
  generation: 1
  labels:
    env: prod
    region: eu
  name: eu-1
  namespace: default
  uid: 8e3c1f9f-460c-47d9-8f51-0bb0c58e51a3
spec:
  connection:
    spoke: {}
  deletionPolicy: Orphan
  extensions:
  - providerConfig:
      zone: example.org
    type: dns
  provider:
    type: aws
  trust: Operator
  vars:
    large: 9007199254740993
    ratio: 0.5
    zones:
    - a
    - b
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  creationTimestamp: "2026-12-31T12:42:05Z"
  generation: 1
  name: web
  uid: e58bc22f-44f0-46df-88a4-0b045fe29bb8
spec:
  helm:
    chart:
      digest: sha256:7a411088a89faf24ad21585ff8c35b515a8f7f95cfba4f77bed2171991bdc913
    namespace: default
    overrides:
    - patches:
      - patch: '[{"op": "add", "path": "/data/patched", "value": "yes"}]'
        target:
          kind: ConfigMap
      shootSelector:
        matchLabels:
          env: prod
      values:
        nested:
          removed: null
          replaced: 3
    - shootSelector:
        matchLabels:
          env: dev
      values:
        message: unused
    values:
      api:
        binary: ${resources.api.binary}
        token: ${resources.api.token}
      message: <${shoot.name}> & ${shoot.labels.region} on ${shoot.provider.type},
        é
      nested:
        kept: 1
        removed: 1
        replaced: 1
      vars:
        large: ${shoot.vars.large}
        ratio: ${shoot.vars.ratio}
        zones: ${shoot.vars.zones}
      zone: ${extension.providerConfig.zone}
  resources:
  - name: api
    resourceRef:
      kind: Secret
      name: api
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  creationTimestamp: "2026-12-31T12:42:05Z"
  generation: 1
  name: plain.manifests-with-a-name-too-long-for-a-helm-release
  uid: 6e2c466b-3e03-4875-825b-9113a6ae9504
spec:
  manifests:
    yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: plain}
      data: {cluster: "${shoot.name}", braces: "{{ not a template }}"}
      ---
      apiVersion: v1
      kind: ServiceAccount
      metadata: {name: plain}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Release
metadata:
  creationTimestamp: "2026-12-31T12:42:05Z"
  generation: 1
  name: store
  namespace: team-a
  uid: 389adb2d-5436-43b7-b0dd-7e2e1d175b54
spec:
  releaseName: store
  sha1: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  url: https://example.org/store.tgz
  version: 1.0.0
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: BaseImage
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: linux
  namespace: team-a
  uid: 9ce321d7-063f-4742-99f1-8f240b61c06e
spec:
  baseImageName: linux
  sha1: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  url: https://example.org/linux.tgz
  version: "1.100"
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: z1
  namespace: team-a
  uid: 987dc125-af0a-437f-9495-d95fde2eb7df
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Network
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: private
  namespace: team-a
  uid: 101f119b-239f-447a-9113-5b2932ca2461
spec:
  subnets:
  - azs:
    - z1
    dns:
    - 10.244.0.2
    gateway: 10.244.1.1
    range: 10.244.1.0/24
  type: manual
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Extension
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: port
  namespace: team-a
  uid: 5914644e-3f57-43f3-a540-3f4f5a03d503
spec:
  cloudProperties:
    ports:
    - 2181/tcp
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Role
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: store
  namespace: team-a
  uid: 465c00c7-4b5e-4f28-ad90-ecc225558013
spec:
  properties:
    connections: 60
    password: ((password))
  source:
    job: store
    release: store
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata:
  creationTimestamp: "2026-12-31T12:42:06Z"
  generation: 1
  name: store
  namespace: team-a
  uid: ba20f98d-8a27-4b87-8a99-ef03b391c878
spec:
  azs:
  - z1
  baseImage: linux
  containers:
  - exportedConfiguration:
      quorum:
        internalLink: peers
    importedConfiguration:
      quorum:
        internalLink: peers
    resources:
      cpu: 1
      ephemeralDiskSize: 4096
      persistentDiskSize: 10240
      ram: 1024
    role: store
  extensions:
  - port
  network: private
  replicas: 3
  updateStrategy:
    canaries: 1
    maxUnavailableReplicas: 1
  variables:
  - name: password
    type: password
