# examples/blueprints/baremetal.yaml for simulated hosts: other defaults, and the lines marked "sandbox".
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: "${CLUSTER_NAME}", labels: {trellis.dev/register: "true"}}
spec:
  infrastructureRef: {apiGroup: infrastructure.trellis.dev, kind: BareMetalCluster, name: "${CLUSTER_NAME}"}
  controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: "${CLUSTER_NAME}"}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalCluster
metadata: {name: "${CLUSTER_NAME}"}
spec:
  controlPlaneEndpoint:
    host: "${ENDPOINT_HOST:=127.0.0.1}"
    port: ${ENDPOINT_PORT}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata: {name: "${CLUSTER_NAME}"}
spec:
  template:
    spec:
      hostNamespace: "${HOST_NAMESPACE:=metal}"
      image: {url: "${IMAGE_URL:=https://images.sandbox.invalid/node.qcow2}", checksum: "${IMAGE_CHECKSUM:=https://images.sandbox.invalid/node.qcow2.sha256}"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: "${CLUSTER_NAME}"}
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT:=1}
  version: ${KUBERNETES_VERSION:=v1.36.3}
  machineTemplate:
    # This, and an etcd that is external, each spare a port-forward, which would need a kubelet.
    metadata: {annotations: {machine.cluster.x-k8s.io/certificates-expiry: "2100-01-01T00:00:00Z"}} # sandbox
    spec:
      infrastructureRef: {apiGroup: infrastructure.trellis.dev, kind: BareMetalMachineTemplate, name: "${CLUSTER_NAME}"}
  kubeadmConfigSpec:
    clusterConfiguration: # sandbox
      etcd: # sandbox
        external: # sandbox
          endpoints: ["https://etcd.sandbox.invalid:2379"] # sandbox
          caFile: /etc/kubernetes/pki/etcd/ca.crt # sandbox
          certFile: /etc/kubernetes/pki/apiserver-etcd-client.crt # sandbox
          keyFile: /etc/kubernetes/pki/apiserver-etcd-client.key # sandbox
    initConfiguration:
      nodeRegistration: &node
        kubeletExtraArgs: [{name: node-labels, value: "metal3.io/uuid={{ ds.meta_data.uuid }}"}]
    joinConfiguration:
      nodeRegistration: *node
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: "${CLUSTER_NAME}-workers"}
spec:
  clusterName: "${CLUSTER_NAME}"
  replicas: ${WORKER_MACHINE_COUNT:=2}
  selector: {matchLabels: {cluster.x-k8s.io/cluster-name: "${CLUSTER_NAME}"}}
  template:
    spec:
      clusterName: "${CLUSTER_NAME}"
      version: ${KUBERNETES_VERSION:=v1.36.3}
      infrastructureRef: {apiGroup: infrastructure.trellis.dev, kind: BareMetalMachineTemplate, name: "${CLUSTER_NAME}"}
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: "${CLUSTER_NAME}-workers"}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: "${CLUSTER_NAME}-workers"}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: node-labels, value: "metal3.io/uuid={{ ds.meta_data.uuid }}"}]
