{{- /* Roles for people. The chart binds none of them. */}}
{{- range $role, $sets := dict "viewer" (list "viewer") "operator" (list "viewer" "operator") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-{{ $role }}
  labels: {{- include "trellis-hub.labels" $ | nindent 4 }}
rules:
  {{- range $set := $sets }}
  {{- range include "trellis-hub.ruleFiles" (dict "root" $ "set" $set) | fromYaml }}
  {{- toYaml .cluster | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}
{{- /* On a separate onboarding cluster, `trellis init` makes the rest. */}}
{{- if not .Values.onboarding.kubeconfigSecret }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-tenant
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {trellis.dev/aggregate-to-tenant: "true"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: trellis-tenant-base
  labels:
    {{- include "trellis-hub.labels" . | nindent 4 }}
    trellis.dev/aggregate-to-tenant: "true"
{{- with include "trellis-hub.ruleFiles" (dict "root" $ "set" "tenant") | fromYaml }}
rules:
  {{- range . }}
  {{- toYaml .cluster | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}
