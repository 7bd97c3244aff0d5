# A cluster on Metal3's hosts, for clusterctl or as a class's blueprint. See docs/baremetal.md.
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
    host: "${ENDPOINT_HOST}"
    port: ${ENDPOINT_PORT:=6443}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata: {name: "${CLUSTER_NAME}"}
spec:
  template:
    spec:
      hostNamespace: "${HOST_NAMESPACE:=metal}"
      image: {url: "${IMAGE_URL}", checksum: "${IMAGE_CHECKSUM}"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: "${CLUSTER_NAME}"}
spec:
  replicas: ${CONTROL_PLANE_MACHINE_COUNT:=1}
  version: ${KUBERNETES_VERSION:=v1.36.3}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.trellis.dev, kind: BareMetalMachineTemplate, name: "${CLUSTER_NAME}"}
  kubeadmConfigSpec:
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
