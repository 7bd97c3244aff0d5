# An operator applies this on the platform cluster. The addresses stand for your
# own mirror, and the Secrets and the ConfigMap are in the namespace trellis-system.
apiVersion: services.trellis.dev/v1alpha1
kind: ProviderConfig
metadata:
  name: default
spec:
  versions:
    - version: 2.0.8
      availability: Deprecated
      chart: {url: "oci://registry.example.org/charts/crossplane", secretRef: {name: chart-login}}
      image: {repository: registry.example.org/crossplane/crossplane}
      pullSecretRefs: [{name: registry-login}]
    - version: 2.1.4
      chart: {url: "oci://registry.example.org/charts/crossplane", secretRef: {name: chart-login}}
      image: {repository: registry.example.org/crossplane/crossplane}
      pullSecretRefs: [{name: registry-login}]
      values: {args: [--debug]}
  providers:
    - name: provider-helm
      repository: registry.example.org/crossplane/provider-helm
      pullSecretRefs: [{name: registry-login}]
      versions:
        - {version: v0.21.0, availability: Withdrawn}
        - {version: v1.0.0}
  functions:
    - name: function-patch-and-transform
      repository: registry.example.org/crossplane/function-patch-and-transform
      versions: [{version: v0.9.0}]
  configurations:
    - name: configuration-platform
      repository: registry.example.org/crossplane/configuration-platform
      versions: [{version: v1.0.0}]
  caBundleRef: {name: registry-ca, key: ca.crt}
  trust: [Operator]
  rollout:
    waves:
      - {name: dev, shootSelector: {matchLabels: {env: dev}}, soak: 30m}
      - {name: rest, maxUnavailable: 25%}
