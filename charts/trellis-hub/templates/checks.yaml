{{- if ne .Release.Namespace "trellis-system" }}
{{- fail (printf "the hub's namespace is trellis-system, not %s: install with --namespace trellis-system --create-namespace" .Release.Namespace) }}
{{- end }}
{{- if and .Values.gateway.enabled (not .Values.gateway.url) }}
{{- fail "gateway.enabled needs gateway.url, the https address at which spokes reach the gateway" }}
{{- end }}
{{- if and .Values.dashboard.expose (not .Values.dashboard.enabled) }}
{{- fail "dashboard.expose needs dashboard.enabled" }}
{{- end }}
{{- if ne (len (values .Values.ports | toStrings | uniq)) (len .Values.ports) }}
{{- fail "ports.health, ports.metrics, ports.dashboard, ports.peer and ports.gateway must differ" }}
{{- end }}
{{- range .Values.extraArgs }}
{{- if regexMatch "^--(identity|leader-elect)(=|$)" . }}
{{- fail (printf "extraArgs cannot hold %s: several Pods run side by side, and each would take the whole fleet" .) }}
{{- end }}
{{- if regexMatch "^--(enable|gateway-addr|dashboard-addr|dashboard-require-token|onboarding-kubeconfig)(=|$)" . }}
{{- fail (printf "extraArgs cannot hold %s: use the values enable, gateway, dashboard and onboarding, which bring the rights with them" .) }}
{{- end }}
{{- end }}
