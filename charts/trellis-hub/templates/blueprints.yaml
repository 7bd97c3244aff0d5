{{- if has "cluster-api" .Values.enable }}
{{- /* A blueprint can hold any provider's kinds, whose rights come from roles of the operator's own. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-hub-blueprints
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {trellis.dev/aggregate-to-blueprints: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: trellis-hub-blueprints
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: trellis-hub-blueprints}
subjects: [{kind: ServiceAccount, name: trellis-hub, namespace: {{ .Release.Namespace | quote }}}]
{{- end }}
