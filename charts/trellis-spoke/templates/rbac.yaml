{{- $rules := .Files.Get "rbac/spoke.yaml" | fromYaml }}
{{- /* Spokes of several hubs can share a cluster, each in a namespace of its own. */}}
{{- $name := ternary "trellis-spoke" (printf "trellis-spoke-%s" .Release.Namespace) (eq .Release.Namespace "trellis-spoke") }}
{{ include "trellis-spoke.grant" (dict "root" $ "name" $name "rules" $rules.cluster) }}
{{- if .Values.planBeforeFirstInstall }}
{{ include "trellis-spoke.grant" (dict "root" $ "name" (printf "%s:plan" $name) "rules" (.Files.Get "rbac/spoke.plan.yaml" | fromYaml).cluster) }}
{{- end }}
{{- range $namespace, $local := $rules.namespaces }}
{{ include "trellis-spoke.grant" (dict "root" $ "name" $name "namespace" (ternary $.Release.Namespace $namespace (eq $namespace "trellis-spoke")) "rules" $local) }}
{{- end }}
