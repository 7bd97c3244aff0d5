{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: trellis-spoke
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-spoke.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "trellis-spoke.selector" . | nindent 6 }}
  # The spoke only dials out. Probes come from its own node, which no policy keeps out.
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  {{- with .Values.networkPolicy.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
