{{- if .Values.audit.policy }}
{{- range splitList "\n---\n" (.Files.Get "policy.yaml") }}
{{- $object := fromYaml . }}
{{- $_ := set $object.metadata "labels" (include "trellis-hub.labels" $ | fromYaml) }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
