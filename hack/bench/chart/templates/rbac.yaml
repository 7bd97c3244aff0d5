apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "bench.metadata" . | nindent 2 }}
{{- range $kind := list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "bench.metadata" $ | nindent 2 }}
rules:
  {{- range list "configmaps" "endpoints" "events" "pods" "secrets" "services" }}
  - apiGroups: [""]
    resources: [{{ . }}]
    verbs: [get, list, watch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "bench.metadata" $ | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "bench.name" $ }}
subjects:
  - kind: ServiceAccount
    name: {{ include "bench.name" $ }}
    namespace: {{ $.Release.Namespace }}
{{- end }}
