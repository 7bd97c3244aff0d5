apiVersion: v1
kind: ServiceAccount
metadata:
  name: trellis-hub
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
