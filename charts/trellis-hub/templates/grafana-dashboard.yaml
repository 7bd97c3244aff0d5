{{- if .Values.grafanaDashboard.enabled }}
{{- $settings := .Values.grafanaDashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: trellis-grafana-dashboard
  namespace: {{ $settings.namespace | default .Release.Namespace | quote }}
  labels: {{- merge (include "trellis-hub.labels" . | fromYaml) $settings.labels | toYaml | nindent 4 }}
  {{- with $settings.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
data:
  trellis.json: {{ .Files.Get "monitoring/grafana.json" | quote }}
{{- end }}
