{{- if eq .Release.Namespace "trellis-access" }}
{{- fail "trellis-access holds the hub's accounts, and goes with the Shoot: install with --namespace trellis-spoke --create-namespace" }}
{{- end }}
{{- /* The Role needs this namespace. `trellis register` or another spoke may have made it, and may still use it after an uninstall. */}}
{{- $found := lookup "v1" "Namespace" "" "trellis-access" }}
{{- if eq (dig "status" "phase" "" $found) "Terminating" }}
{{- fail "the namespace trellis-access is still being deleted, as it is when a Shoot leaves: try again once it is gone" }}
{{- end }}
{{- if or (not $found) (eq (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" $found) .Release.Namespace) }}
apiVersion: v1
kind: Namespace
metadata:
  name: trellis-access
  labels: {{- include "trellis-spoke.labels" . | nindent 4 }}
  annotations:
    helm.sh/resource-policy: keep
{{- end }}
