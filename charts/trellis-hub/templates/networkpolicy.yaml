{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: trellis-hub
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "trellis-hub.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  # Probes come from the Pod's own node, which no policy keeps out.
  ingress:
    - ports: [{port: peer}]
      from: [{podSelector: {matchLabels: {{ include "trellis-hub.selector" . | fromYaml | toJson }}}}]
    {{- with $policy.metricsFrom }}
    - ports: [{port: metrics}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
    {{- if .Values.dashboard.expose }}
    - ports: [{port: dashboard}]
      {{- with $policy.dashboardFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- if .Values.gateway.enabled }}
    - ports: [{port: gateway}]
      {{- with $policy.gatewayFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
  {{- with $policy.egress }}
  egress:
    - ports: [{port: peer}]
      to: [{podSelector: {matchLabels: {{ include "trellis-hub.selector" $ | fromYaml | toJson }}}}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
