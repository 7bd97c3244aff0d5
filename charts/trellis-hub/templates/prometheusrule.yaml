{{- if .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
{{- $groups := list }}
{{- $names := list }}
{{- range $group := (.Files.Get "monitoring/alerts.yaml" | fromYaml).groups }}
{{- $rules := list }}
{{- range $rule := $group.rules }}
{{- $names = append $names $rule.alert }}
{{- $changes := get $settings.alerts $rule.alert | default dict }}
{{- $_ := set $rule "for" ($changes.for | default $rule.for) }}
{{- $_ := set $rule "labels" (merge (pick $changes "severity") $settings.alertLabels $rule.labels) }}
{{- with $settings.runbookURL }}
{{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" . (lower $rule.alert)) }}
{{- end }}
{{- if dig "enabled" true $changes }}{{ $rules = append $rules $rule }}{{ end }}
{{- end }}
{{- with $rules }}{{ $groups = append $groups (dict "name" $group.name "rules" .) }}{{ end }}
{{- end }}
{{- range $name, $_ := $settings.alerts }}
{{- if not (has $name $names) }}
{{- fail (printf "prometheusRule.alerts: there is no alert %s; there are %s" $name (join ", " $names)) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: trellis-hub
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (include "trellis-hub.labels" . | fromYaml) $settings.labels | toYaml | nindent 4 }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
