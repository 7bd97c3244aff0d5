apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name | quote }}
  labels:
    {{- include "hello.labels" . | nindent 4 }}
data:
  index.html: {{ .Values.message | quote }}
