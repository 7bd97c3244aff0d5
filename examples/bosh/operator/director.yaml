# For the platform cluster. See docs/bosh-directors.md, which says how to make the Secret.
apiVersion: bosh.trellis.dev/v1alpha1
kind: Director
metadata: {name: main}
spec:
  url: https://bosh.example.org:25555
  uaaURL: https://bosh.example.org:8443
  uaaClient: trellis
  uaaClientSecretRef: {name: bosh-main}
  namespaceSelector: {matchLabels: {example.org/vms: "true"}}
  downloadFrom: ["https://downloads.example.org/bosh/"]
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Compilation
metadata: {name: main}
spec:
  replicas: 4
  cpu: 2
  ram: 4096
  ephemeralDiskSize: 16384
  subnet: {range: 10.244.0.0/24, gateway: 10.244.0.1, dns: [10.244.0.2], reserved: [10.244.0.2]}
