# For operators, on the platform cluster.
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: dev}
spec:
  description: A whole cluster for development
  source: {pool: {shootSelector: {matchLabels: {pool: dev}}}}
  namespaceSelector: {matchLabels: {example.org/tenant: "true"}}
  maxClaimsPerNamespace: 2
  maxClaimTTL: 336h
  access: {clusterRoles: [view, edit], maxTTL: 8h}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: small}
spec:
  description: A namespace on a shared cluster
  source:
    pool:
      shootSelector: {matchLabels: {pool: shared}}
      shared:
        capacity: 40
        quota: {pods: 20, limits.cpu: 4, limits.memory: 8Gi}
        containerLimits: {cpu: 200m, memory: 256Mi}
  namespaceSelector: {matchLabels: {example.org/tenant: "true"}}
  access:
    clusterRoles: [view, admin]
    oidc: {issuerURL: "https://login.example.org", clientID: kubernetes, extraScopes: [groups], groupsPrefix: "sso:", usernamePrefix: "sso:", tokens: Forbidden}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata: {name: own}
spec:
  description: Bring a cluster of your own
  source: {import: {labels: {origin: tenant}}}
  namespaceSelector: {matchLabels: {example.org/tenant: "true"}}
  maxClaimsPerNamespace: 5
  access: {clusterRoles: [view], maxTTL: 8h}
