apiVersion: v1
kind: Service
metadata:
  name: trellis-hub-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trellis-hub.labels" . | nindent 4 }}
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  selector: {{- include "trellis-hub.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: {{ int .Values.ports.metrics }}, targetPort: metrics}
{{- if .Values.dashboard.expose }}
---
apiVersion: v1
kind: Service
metadata:
  name: trellis-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trellis-hub.labels" . | nindent 4 }}
    app.kubernetes.io/component: dashboard
spec:
  selector: {{- include "trellis-hub.selector" . | nindent 4 }}
  ports:
    {{- if .Values.dashboard.tlsSecret }}
    - {name: https, port: 443, targetPort: dashboard}
    {{- else }}
    - {name: http, port: 80, targetPort: dashboard}
    {{- end }}
{{- end }}
{{- if .Values.gateway.enabled }}
{{- $service := .Values.gateway.service }}
---
apiVersion: v1
kind: Service
metadata:
  name: trellis-gateway
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trellis-hub.labels" . | nindent 4 }}
    app.kubernetes.io/component: gateway
  {{- with $service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- range $field := list "type" "loadBalancerClass" "loadBalancerSourceRanges" "externalTrafficPolicy" }}
  {{- with index $service $field }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  selector: {{- include "trellis-hub.selector" . | nindent 4 }}
  ports:
    # Not called https, which makes some load balancers and meshes terminate TLS.
    - name: tls
      port: {{ int $service.port }}
      targetPort: gateway
      {{- with $service.nodePort }}
      nodePort: {{ int . }}
      {{- end }}
{{- end }}
