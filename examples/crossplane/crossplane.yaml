# A tenant applies this on the onboarding cluster, beside the ShootClaim "app".
# `trellis catalog` lists the names and versions that are on offer.
apiVersion: services.trellis.dev/v1alpha1
kind: Crossplane
metadata:
  name: app
spec:
  version: 2.1.4
  providers:
    - {name: provider-helm, version: v1.0.0}
  functions:
    - {name: function-patch-and-transform, version: v0.9.0}
