{{- $sets := list "platform" }}
{{- if not .Values.skipCRDs }}{{ $sets = append $sets "crds" }}{{ end }}
{{- /* On a separate onboarding cluster, `trellis init` grants these. */}}
{{- if not .Values.onboarding.kubeconfigSecret }}{{ $sets = append $sets "onboarding" }}{{ end }}
{{- range $set := $sets }}
{{- range $file, $rules := include "trellis-hub.ruleFiles" (dict "root" $ "set" $set) | fromYaml }}
{{- $name := printf "trellis-hub-%s" $file }}
{{- with $rules.cluster }}
{{ include "trellis-hub.grant" (dict "root" $ "name" $name "rules" .) }}
{{- end }}
{{- range $namespace, $local := $rules.namespaces }}
{{ include "trellis-hub.grant" (dict "root" $ "name" $name "namespace" $namespace "rules" $local) }}
{{- end }}
{{- end }}
{{- end }}
