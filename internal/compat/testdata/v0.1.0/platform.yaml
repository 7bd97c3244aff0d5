# Written by `make snapshot`. Do not edit. sha256:ffeefa83937022199c4566152b2880cc35ea61030e149106193ecfb236b03ad2
apiVersion: v1
data:
  binary: /wD+
  token: bm90LWEtcmVhbC10b2tlbg==
  unused: eA==
kind: Secret
metadata:
  creationTimestamp: "2026-12-31T13:35:34Z"
  name: api
  namespace: trellis-system
  uid: 79aeab23-586c-44db-a027-78ad9624489a
type: Opaque
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  creationTimestamp: "2026-12-31T13:35:34Z"
  generation: 1
  labels:
    env: prod
    region: eu
  name: eu-1
  namespace: default
  uid: c5f932eb-d166-470b-b892-54cce82254ad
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
  creationTimestamp: "2026-12-31T13:35:34Z"
  generation: 1
  name: web
  uid: 3133584c-66d6-4001-ac67-230f21a7b618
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
  creationTimestamp: "2026-12-31T13:35:34Z"
  generation: 1
  name: plain.manifests-with-a-name-too-long-for-a-helm-release
  uid: f3b1049a-2efc-46c3-b4b2-322e49e55c7d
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
  creationTimestamp: "2026-12-31T13:35:34Z"
  generation: 1
  name: store
  namespace: team-a
  uid: 2923978d-0122-4d4b-8536-d3b1a2d64c03
spec:
  releaseName: store
  sha1: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  url: https://example.org/store.tgz
  version: 1.0.0
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: BaseImage
metadata:
  creationTimestamp: "2026-12-31T13:35:34Z"
  generation: 1
  name: linux
  namespace: team-a
  uid: 5b8fdd09-069e-4e77-b440-e2ed2e240f2e
spec:
  baseImageName: linux
  sha1: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  url: https://example.org/linux.tgz
  version: "1.100"
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata:
  creationTimestamp: "2026-12-31T13:35:35Z"
  generation: 1
  name: z1
  namespace: team-a
  uid: bf82a598-e259-4e56-9a85-00d3b36fd913
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Network
metadata:
  creationTimestamp: "2026-12-31T13:35:35Z"
  generation: 1
  name: private
  namespace: team-a
  uid: 7d7d7297-d4d5-4088-96d5-b31939a214d3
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
  creationTimestamp: "2026-12-31T13:35:35Z"
  generation: 1
  name: port
  namespace: team-a
  uid: 09f4d38f-12a7-42db-9e7f-9efda699aae9
spec:
  cloudProperties:
    ports:
    - 2181/tcp
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Role
metadata:
  creationTimestamp: "2026-12-31T13:35:35Z"
  generation: 1
  name: store
  namespace: team-a
  uid: c11e05bf-fa71-46c1-b70b-0fe1c2f5f6c8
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
  creationTimestamp: "2026-12-31T13:35:35Z"
  generation: 1
  name: store
  namespace: team-a
  uid: d93f30cb-117a-4a24-92c2-aae93778a37d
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
