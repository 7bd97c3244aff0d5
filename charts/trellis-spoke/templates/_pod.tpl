{{- define "trellis-spoke.selector" -}}
app.kubernetes.io/name: trellis-spoke
{{- end }}

{{- define "trellis-spoke.labels" -}}
{{ include "trellis-spoke.selector" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/part-of: trellis
app.kubernetes.io/managed-by: {{ .Release.Service | quote }}
{{- end }}

{{/* The chart's own labels win, since the selector needs them. */}}
{{- define "trellis-spoke.podLabels" -}}
{{ merge (include "trellis-spoke.labels" . | fromYaml) .Values.podLabels | toYaml }}
{{- end }}

{{- define "trellis-spoke.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{- define "trellis-spoke.pod" -}}
serviceAccountName: trellis-spoke
enableServiceLinks: false
securityContext: {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" }}
{{- with index $.Values $field }}
{{ $field }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "trellis-spoke.container" -}}
image: {{ include "trellis-spoke.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy | quote }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{- define "trellis-spoke.env" -}}
- name: POD_IP
  valueFrom: {fieldRef: {fieldPath: status.podIP}}
{{- if dig "limits" "memory" "" (.Values.resources | default dict) }}
- name: GOMEMLIMIT
  valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
{{- end }}
{{- end }}
