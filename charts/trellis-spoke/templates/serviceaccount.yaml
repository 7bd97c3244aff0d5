apiVersion: v1
kind: ServiceAccount
metadata:
  name: trellis-spoke
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-spoke.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
