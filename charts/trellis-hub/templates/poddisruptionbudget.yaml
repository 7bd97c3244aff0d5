{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trellis-hub
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
spec:
  # Unlike minAvailable, this lets a node with the only replica be drained.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "trellis-hub.selector" . | nindent 6 }}
{{- end }}
