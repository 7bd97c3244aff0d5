apiVersion: apps/v1
kind: Deployment
metadata:
  name: trellis-hub
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-hub.labels" . | nindent 4 }}
spec:
  replicas: {{ int .Values.replicas }}
  # A new Pod takes its share once it has filled its cache, and an old one hands its share back as it stops.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "trellis-hub.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "trellis-hub.podLabels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "trellis-hub.pod" . | nindent 6 }}
      # Two managers stop in turn, and each may take 30 seconds.
      terminationGracePeriodSeconds: 70
      containers:
        - name: hub
          {{- include "trellis-hub.container" . | nindent 10 }}
          args:
            - hub
            - --identity=$(POD_NAME)
            - --health-addr=[$(POD_IP)]:{{ int .Values.ports.health }}
            - --metrics-addr=[$(POD_IP)]:{{ int .Values.ports.metrics }}
            - --peer-addr=[$(POD_IP)]:{{ int .Values.ports.peer }}
            - {{ printf "--log-level=%v" .Values.log.level | quote }}
            - {{ printf "--log-format=%s" .Values.log.format | quote }}
            - {{ printf "--audit-log=%v" .Values.audit.log | quote }}
            {{- if .Values.dashboard.expose }}
            - --dashboard-addr=[$(POD_IP)]:{{ int .Values.ports.dashboard }}
            - --dashboard-require-token
            {{- else if .Values.dashboard.enabled }}
            - --dashboard-addr=127.0.0.1:{{ int .Values.ports.dashboard }}
            {{- else }}
            - --dashboard-addr=0
            {{- end }}
            {{- if .Values.dashboard.tlsSecret }}
            - --dashboard-cert-file=/var/run/trellis/dashboard/tls.crt
            - --dashboard-key-file=/var/run/trellis/dashboard/tls.key
            {{- end }}
            {{- if .Values.onboarding.kubeconfigSecret }}
            - --onboarding-kubeconfig=/var/run/trellis/onboarding/kubeconfig
            {{- end }}
            {{- if .Values.skipCRDs }}
            - --skip-crds
            {{- end }}
            {{- with .Values.enable }}
            - {{ printf "--enable=%s" (join "," .) | quote }}
            {{- end }}
            {{- if .Values.gateway.enabled }}
            - --gateway-addr=[$(POD_IP)]:{{ int .Values.ports.gateway }}
            - {{ printf "--gateway-url=%s" .Values.gateway.url | quote }}
            - {{ printf "--spoke-image=%s" (.Values.gateway.spokeImage | default (include "trellis-hub.image" .)) | quote }}
            {{- with .Values.gateway.spokeChart }}
            - {{ printf "--spoke-chart=%s" . | quote }}
            {{- end }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            {{- include "trellis-hub.env" . | nindent 12 }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: health, containerPort: {{ int .Values.ports.health }}}
            - {name: metrics, containerPort: {{ int .Values.ports.metrics }}}
            - {name: peer, containerPort: {{ int .Values.ports.peer }}}
            {{- if .Values.dashboard.enabled }}
            - {name: dashboard, containerPort: {{ int .Values.ports.dashboard }}}
            {{- end }}
            {{- if .Values.gateway.enabled }}
            - {name: gateway, containerPort: {{ int .Values.ports.gateway }}}
            {{- end }}
          # The hub answers only once its CRDs are served.
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 90
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          {{- if or .Values.onboarding.kubeconfigSecret .Values.dashboard.tlsSecret .Values.extraVolumeMounts }}
          volumeMounts:
            {{- if .Values.onboarding.kubeconfigSecret }}
            - {name: onboarding, mountPath: /var/run/trellis/onboarding, readOnly: true}
            {{- end }}
            {{- if .Values.dashboard.tlsSecret }}
            - {name: dashboard, mountPath: /var/run/trellis/dashboard, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
      {{- if or .Values.onboarding.kubeconfigSecret .Values.dashboard.tlsSecret .Values.extraVolumes }}
      volumes:
        {{- with .Values.onboarding.kubeconfigSecret }}
        - name: onboarding
          secret:
            secretName: {{ quote . }}
            items: [{key: kubeconfig, path: kubeconfig}]
        {{- end }}
        {{- with .Values.dashboard.tlsSecret }}
        - name: dashboard
          secret:
            secretName: {{ quote . }}
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
