{{/* The generated files of a set that count now, as a YAML map from name to content. Takes root and set. */}}
{{- define "trellis-hub.ruleFiles" -}}
{{- $parts := .root.Values.enable }}
{{- if .root.Values.gateway.enabled }}{{ $parts = append $parts "gateway" }}{{ end }}
{{- if .root.Values.dashboard.expose }}{{ $parts = append $parts "dashboard" }}{{ end }}
{{- $names := list .set }}
{{- range $parts }}{{ $names = append $names (printf "%s.%s" $.set .) }}{{ end }}
{{- $files := dict }}
{{- range $name := $names }}
{{- with $.root.Files.Get (printf "rbac/%s.yaml" $name) }}{{ $_ := set $files (replace "." "-" $name) (fromYaml .) }}{{ end }}
{{- end }}
{{- toYaml $files }}
{{- end }}
