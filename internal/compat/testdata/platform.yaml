# Seeds of a snapshot's platform.yaml: what an operator and a tenant have written. CHART is the stored chart's digest.
apiVersion: v1
kind: Secret
metadata: {namespace: trellis-system, name: api}
data: {token: bm90LWEtcmVhbC10b2tlbg==, binary: /wD+, unused: eA==}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata: {namespace: default, name: eu-1, labels: {env: prod, region: eu}}
spec:
  connection: {spoke: {}}
  provider: {type: aws}
  extensions: [{type: dns, providerConfig: {zone: example.org}}]
  vars: {zones: [a, b], ratio: 0.5, large: 9007199254740993}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: web}
spec:
  helm:
    chart: {digest: CHART}
    namespace: default
    values:
      message: "<${shoot.name}> & ${shoot.labels.region} on ${shoot.provider.type}, é"
      vars: {zones: "${shoot.vars.zones}", ratio: "${shoot.vars.ratio}", large: "${shoot.vars.large}"}
      api: {token: "${resources.api.token}", binary: "${resources.api.binary}"}
      zone: "${extension.providerConfig.zone}"
      nested: {kept: 1, replaced: 1, removed: 1}
    overrides:
    - shootSelector: {matchLabels: {env: prod}}
      values: {nested: {replaced: 3, removed: null}}
      patches: [{target: {kind: ConfigMap}, patch: '[{"op": "add", "path": "/data/patched", "value": "yes"}]'}]
    - shootSelector: {matchLabels: {env: dev}}
      values: {message: unused}
  resources: [{name: api, resourceRef: {kind: Secret, name: api}}]
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: plain.manifests-with-a-name-too-long-for-a-helm-release}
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
metadata: {namespace: team-a, name: store}
spec: {releaseName: store, version: 1.0.0, url: "https://example.org/store.tgz", sha1: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: BaseImage
metadata: {namespace: team-a, name: linux}
spec: {baseImageName: linux, version: "1.100", url: "https://example.org/linux.tgz", sha1: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata: {namespace: team-a, name: z1}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Network
metadata: {namespace: team-a, name: private}
spec: {subnets: [{azs: [z1], range: 10.244.1.0/24, gateway: 10.244.1.1, dns: [10.244.0.2]}]}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Extension
metadata: {namespace: team-a, name: port}
spec: {cloudProperties: {ports: [2181/tcp]}}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Role
metadata: {namespace: team-a, name: store}
spec: {source: {release: store, job: store}, properties: {connections: 60, password: ((password))}}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata: {namespace: team-a, name: store}
spec:
  replicas: 3
  azs: [z1]
  baseImage: linux
  network: private
  extensions: [port]
  containers:
  - role: store
    resources: {cpu: 1, ram: 1024, ephemeralDiskSize: 4096, persistentDiskSize: 10240}
    exportedConfiguration: {quorum: {internalLink: peers}}
    importedConfiguration: {quorum: {internalLink: peers}}
  updateStrategy: {canaries: 1, maxUnavailableReplicas: 1}
  variables: [{name: password, type: password}]
