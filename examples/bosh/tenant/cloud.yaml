apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata: {name: z1}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata: {name: z2}
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Network
metadata: {name: private}
spec:
  subnets:
    - azs: [z1, z2]
      range: 10.244.1.0/24
      gateway: 10.244.1.1
      dns: [10.244.0.2]
      reserved: ["10.244.1.2 - 10.244.1.9"]
      static: ["10.244.1.200 - 10.244.1.220"]
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Extension
metadata: {name: client-port}
spec:
  cloudProperties: {ports: ["2181/tcp"]}
