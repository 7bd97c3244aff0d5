{{/* A role, and its binding to the ServiceAccount. Takes root, name, rules, and for a Role its namespace. */}}
{{- define "trellis-spoke.grant" -}}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- $metadata := merge (pick . "name" "namespace") (dict "labels" (include "trellis-spoke.labels" .root | fromYaml)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata: {{- toYaml $metadata | nindent 2 }}
rules: {{- toYaml .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name | quote }}}
subjects:
  - {kind: ServiceAccount, name: trellis-spoke, namespace: {{ .root.Release.Namespace | quote }}}
{{- end }}
