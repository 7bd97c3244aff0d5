{{- if and .Values.joinToken .Values.existingJoinTokenSecret }}
{{- fail "set joinToken or existingJoinTokenSecret, not both" }}
{{- end }}
{{- if and .Values.proxy.httpsProxy .Values.proxy.existingSecret }}
{{- fail "set proxy.httpsProxy or proxy.existingSecret, not both" }}
{{- end }}
{{- range $name, $data := dict "join" (dict "token" .Values.joinToken) "proxy" (dict "httpsProxy" .Values.proxy.httpsProxy) }}
{{- range $key, $value := $data }}
{{- if $value }}
---
apiVersion: v1
kind: Secret
metadata:
  name: trellis-spoke-{{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "trellis-spoke.labels" $ | nindent 4 }}
data:
  {{ $key }}: {{ b64enc $value | quote }}
{{- end }}
{{- end }}
{{- end }}
