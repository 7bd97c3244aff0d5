# For a tenant, in their namespace of the onboarding cluster.
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClaim
metadata: {name: app}
spec: {className: dev}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessClaim
metadata: {name: read-only}
spec: {shootClaimRef: {name: app}, clusterRole: view, ttl: 1h}
