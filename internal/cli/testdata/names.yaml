# Objects whose names the shell completes.
apiVersion: v1
kind: List
items:
  - {apiVersion: &fleet fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: eu-1, labels: {env: prod, region: eu}}, spec: &spoke {connection: {spoke: {}}}}
  - {apiVersion: *fleet, kind: Shoot, metadata: {name: eu-2, labels: {env: dev}}, spec: *spoke}
  - {apiVersion: *fleet, kind: Shoot, metadata: {name: us-1}, spec: *spoke}
  - {apiVersion: *fleet, kind: Shoot, metadata: {name: far, namespace: large}, spec: *spoke}
  - apiVersion: &install install.trellis.dev/v1alpha1
    kind: ControllerRegistration
    metadata: {name: dns}
    spec:
      deployment: {deploymentRef: {name: dns}, policy: Always}
      rollout: {waves: [{name: canary, shootSelector: {matchLabels: {env: dev}}}, {name: rest}]}
  - {apiVersion: *install, kind: ControllerRegistration, metadata: {name: logs}, spec: {deployment: {deploymentRef: {name: logs}, policy: Always}}}
  - apiVersion: *install
    kind: ControllerInstallation
    metadata: {name: eu-1-dns, labels: {trellis.dev/shoot: eu-1}}
    spec: {shootRef: {name: eu-1}, release: {namespace: dns, name: dns}, source: {kind: ControllerRegistration, name: dns}}
  - apiVersion: *install
    kind: Rollout
    metadata: {name: dns}
    spec:
      runs:
        - number: 1
          revision: dns-1
          chart: {name: dns, version: 1.0.0, digest: "sha256:0000000000000000000000000000000000000000000000000000000000000000"}
          trigger: Revision
          phase: Progressing
          startedAt: "2026-01-01T00:00:00Z"
  - {apiVersion: *fleet, kind: ShootClass, metadata: {name: dev}, spec: {source: {pool: {shootSelector: {matchLabels: {env: dev}}}}}}
  - {apiVersion: *fleet, kind: ShootClass, metadata: {name: metal}, spec: {source: {blueprint: {template: none}}}}
  - {apiVersion: *fleet, kind: BlueprintInstance, metadata: {name: metal-1}, spec: {className: metal, bindingName: app, recipe: {template: none}}}
  - {apiVersion: *fleet, kind: ShootClaim, metadata: {name: app}, spec: {className: dev}}
  - apiVersion: *fleet
    kind: Catalog
    metadata: {name: trellis}
    spec:
      classes:
        - {name: dev, tenancy: Exclusive, extensions: [dns], access: {clusterRoles: [view, edit]}}
        - {name: metal, tenancy: Provisioned, extensions: [mesh], access: {clusterRoles: [admin]}, parameters: [{name: WORKERS, default: 1, integer: {minimum: 1, maximum: 3}}]}
