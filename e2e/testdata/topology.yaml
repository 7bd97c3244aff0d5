# The sandbox's template as a ClusterClass and a topology, with an object of provider.yaml's kind.
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: "${CLUSTER_NAME}"}
spec:
  topology:
    classRef: {name: metal}
    version: ${KUBERNETES_VERSION}
    controlPlane:
      replicas: 1
      metadata: {annotations: {machine.cluster.x-k8s.io/certificates-expiry: "2100-01-01T00:00:00Z"}}
    workers:
      machineDeployments:
        - name: workers
          class: ${WORKER_CLASS:=worker}
          replicas: ${WORKER_MACHINE_COUNT}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {name: metal}
spec:
  infrastructure:
    templateRef: {apiVersion: infrastructure.trellis.dev/v1alpha1, kind: BareMetalClusterTemplate, name: metal}
  controlPlane:
    templateRef: {apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, name: plane}
    machineInfrastructure:
      templateRef: {apiVersion: infrastructure.trellis.dev/v1alpha1, kind: BareMetalMachineTemplate, name: plane}
  workers:
    machineDeployments:
      - class: ${WORKER_CLASS:=worker}
        bootstrap:
          templateRef: {apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: KubeadmConfigTemplate, name: worker}
        infrastructure:
          templateRef: {apiVersion: infrastructure.trellis.dev/v1alpha1, kind: BareMetalMachineTemplate, name: worker}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalClusterTemplate
metadata: {name: metal}
spec:
  template:
    spec:
      controlPlaneEndpoint:
        host: 127.0.0.1
        port: ${ENDPOINT_PORT}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata: {name: plane}
spec:
  template:
    spec:
      hostNamespace: metal
      image: {url: "https://images.sandbox.invalid/node.qcow2", checksum: "0"}
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata: {name: worker}
spec:
  template:
    spec:
      hostNamespace: ${WORKER_HOSTS:=metal}
      image: {url: "https://images.sandbox.invalid/node.qcow2", checksum: "0"}
---
apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlaneTemplate
metadata: {name: plane}
spec:
  template:
    spec:
      kubeadmConfigSpec:
        clusterConfiguration:
          etcd:
            external:
              endpoints: ["https://etcd.sandbox.invalid:2379"]
              caFile: /etc/kubernetes/pki/etcd/ca.crt
              certFile: /etc/kubernetes/pki/apiserver-etcd-client.crt
              keyFile: /etc/kubernetes/pki/apiserver-etcd-client.key
        initConfiguration:
          nodeRegistration: &node
            kubeletExtraArgs: [{name: node-labels, value: "metal3.io/uuid={{ ds.meta_data.uuid }}"}]
        joinConfiguration:
          nodeRegistration: *node
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: worker}
spec:
  template:
    spec:
      joinConfiguration:
        nodeRegistration:
          kubeletExtraArgs: [{name: node-labels, value: "metal3.io/uuid={{ ds.meta_data.uuid }}"}]
---
apiVersion: toy.example.org/v1
kind: ToyIdentity
metadata: {name: "${WORKER_CLASS:=worker}"}
