apiVersion: bosh.trellis.dev/v1alpha1
kind: Role
metadata: {name: zookeeper}
spec:
  source: {release: zookeeper-1.0.0, job: zookeeper}
  properties:
    max_client_connections: 60
    admin_password: ((admin_password))
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata: {name: zookeeper}
spec:
  replicas: 3
  azs: [z1, z2]
  baseImage: ubuntu
  network: private
  extensions: [client-port]
  containers:
    - role: zookeeper
      resources: {cpu: 1, ram: 1024, ephemeralDiskSize: 4096, persistentDiskSize: 10240}
      exportedConfiguration:
        zookeeper: {internalLink: conn, exported: true}
        quorum: {internalLink: peers}
      importedConfiguration:
        quorum: {internalLink: peers}
  updateStrategy: {canaries: 1, maxUnavailableReplicas: 1, minReadySeconds: 5, maxReadySeconds: 60}
  variables:
    - {name: admin_password, type: password}
