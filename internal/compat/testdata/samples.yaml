# Seeds of a snapshot's objects.yaml. Every field that a seed leaves out is filled from its CRD, and null keeps one out.
# A kind needs a seed only for annotations, or for a rule across fields. Together, a kind's seeds must reach every field.
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  name: kubeconfig
  labels: {env: prod}
  annotations:
    trellis.dev/cluster-id: 0b0e7a52-9c0d-4f0e-8a43-5d1c1f6f7a10
    trellis.dev/paused: "true"
    trellis.dev/hold-until: 2020-01-03T00:00:00Z all of it
    hold-until.trellis.dev/web: 2020-01-04T00:00:00Z "only" web
    pin.trellis.dev/web: '{"revision":"web-0123456789ab","reason":"a regression","until":"2020-02-01T00:00:00Z"}'
    requester.pin.trellis.dev/web: |-
      operator
      {"revision":"web-0123456789ab","reason":"a regression","until":"2020-02-01T00:00:00Z"}
    tenant.trellis.dev/team-a-app-0123456789ab: Dedicated
    trellis.dev/tenant-extensions: dns
    trellis.dev/reserved-for: team-a
spec: {connection: {kubeconfig: {}}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  name: spoke
  annotations:
    trellis.dev/join-token: sha256:1111111111111111111111111111111111111111111111111111111111111111
    trellis.dev/join-expires: "2020-01-02T00:00:00Z"
    trellis.dev/spent-join-tokens: sha256:2222222222222222222222222222222222222222222222222222222222222222 sha256:1111111111111111111111111111111111111111111111111111111111111111
    trellis.dev/spoke-key: sha256:3333333333333333333333333333333333333333333333333333333333333333
spec: {connection: {spoke: {}}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata: {name: cluster-api, annotations: {trellis.dev/abandon: "true"}}
spec: {connection: {clusterAPI: {}}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata: {name: cluster-profile, annotations: {trellis.dev/released: team-a/app}}
spec: {connection: {clusterProfile: {}}, mode: ReadOnly}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessRequest
metadata:
  name: sample
  annotations:
    trellis.dev/account-id: 6f1d2c3b-4a59-4e68-9d77-8c6b5a493827
    trellis.dev/created-at: "2019-12-01T00:00:00Z"
    trellis.dev/requester: operator
    fleet.trellis.dev/access-claim: team-a/read-only
    fleet.trellis.dev/claim-requester: '{"name":"tenant","verified":true}'
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessClaim
metadata: {name: sample, annotations: {trellis.dev/created-at: "2019-12-02T00:00:00Z", trellis.dev/requester: tenant}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClaim
metadata: {name: sample, annotations: {trellis.dev/created-at: "2019-12-03T00:00:00Z", trellis.dev/rejoin: "1"}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: pool}
spec: {source: {pool: {}}, extensions: null}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: import}
spec: {source: {import: {}}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: blueprint, annotations: {trellis.dev/roll-out: 0123456789ab}}
spec:
  source:
    blueprint:
      parameters: [{name: A, choices: null, text: null}, {name: B, integer: null, text: null}, {name: C, integer: null, choices: null}]
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: BlueprintInstance
metadata: {name: sample, annotations: {trellis.dev/moving: "true"}}
spec:
  recipe:
    parameters: [{name: A, choices: null, text: null}, {name: B, integer: null, text: null}, {name: C, integer: null, choices: null}]
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Catalog
metadata: {name: trellis}
spec:
  classes:
  - maxClaimTTL: 1h0m0s
    parameters: [{name: A, choices: null, text: null}, {name: B, integer: null, text: null}, {name: C, integer: null, choices: null}]
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: helm}
spec: {helm: {chart: {url: "oci://registry.example.org/charts/web"}}, manifests: null}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: inline}
spec: {helm: null, manifests: {digest: null, values: null, overrides: [{values: null, chart: null}]}}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: stored}
spec: {helm: null, manifests: {yaml: null, values: null, overrides: null}}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata:
  name: sample
  annotations:
    install.trellis.dev/rollout-paused: "true"
    install.trellis.dev/approve-waves: web-0123456789ab/canary,web-0123456789ab/rest
    install.trellis.dev/approve-removal: 0123456789abcdef
    install.trellis.dev/expedite: 3 a security fix
    install.trellis.dev/retry: "2"
    install.trellis.dev/undo: "1"
spec: {resources: [{kind: Extension}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata:
  name: sample
  labels: {trellis.dev/shoot: name, install.trellis.dev/source: name}
  annotations: {install.trellis.dev/approve-removal: token, install.trellis.dev/keep-minor: "true"}
---
apiVersion: install.trellis.dev/v1alpha1
kind: BackupBucket
metadata: {name: sample, annotations: {install.trellis.dev/phase: Requested}}
---
apiVersion: install.trellis.dev/v1alpha1
kind: BackupEntry
metadata: {name: sample, annotations: {install.trellis.dev/phase: Deleting}}
---
apiVersion: services.trellis.dev/v1alpha1
kind: ProviderConfig
metadata: {name: default}
spec: {versions: [{chart: {url: "oci://registry.example.org/charts/crossplane"}}]}
---
apiVersion: services.trellis.dev/v1alpha1
kind: CrossplaneInstance
metadata: {name: sample, annotations: {services.trellis.dev/removal: Orphan}}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalCluster
metadata: {name: sample, labels: {cluster.x-k8s.io/cluster-name: edge}}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachine
metadata: {name: sample, labels: {cluster.x-k8s.io/cluster-name: edge}}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata: {name: sample}
spec: {template: {spec: {host: null, providerID: null}}}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Director
metadata: {name: sample, annotations: {bosh.trellis.dev/uuid: 3c2b1a09-8f7e-4d6c-b5a4-938271605f4e}}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Team
metadata: {name: sample, annotations: {bosh.trellis.dev/rotate: "1", bosh.trellis.dev/uuid: 3c2b1a09-8f7e-4d6c-b5a4-938271605f4e}}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata: {name: replicas, annotations: {bosh.trellis.dev/redeploy: "1"}}
spec: {updateStrategy: {maxUnavailablePercent: null}, variables: [{type: certificate}]}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata: {name: percent}
spec: {updateStrategy: {maxUnavailableReplicas: null}, variables: [{type: password, options: null}]}
