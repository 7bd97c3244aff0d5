{{- range list "root-ca" "tls-server" "tls-client" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: crossplane-{{ . }}
  namespace: {{ $.Release.Namespace }}
type: Opaque
{{- end }}
