{{- if has "cluster-api" .Values.enable }}
{{- /* Cluster API's managers have rights only on the groups that they know. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-for-cluster-api
  labels:
    {{- include "trellis-hub.labels" . | nindent 4 }}
    cluster.x-k8s.io/aggregate-to-manager: "true"
    kubeadm.controlplane.cluster.x-k8s.io/aggregate-to-manager: "true"
rules:
  - apiGroups: [infrastructure.trellis.dev]
    resources: [baremetalclusters, baremetalclustertemplates, baremetalmachines, baremetalmachinetemplates]
    verbs: [get, list, watch, create, update, patch, delete]
{{- end }}
