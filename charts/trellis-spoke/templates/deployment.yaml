{{- /* The spoke reads its token and proxy only at start, so a change must make a new Pod. */}}
{{- $restart := dict "trellis.dev/join-token-checksum" (sha256sum .Values.joinToken) }}
{{- /* Not a checksum, from which a short password could be guessed. */}}
{{- if .Values.proxy.httpsProxy }}{{ $_ := set $restart "trellis.dev/release-revision" (toString .Release.Revision) }}{{ end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: trellis-spoke
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "trellis-spoke.labels" . | nindent 4 }}
spec:
  # A shoot has one key and one tunnel.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "trellis-spoke.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "trellis-spoke.podLabels" . | nindent 8 }}
      annotations: {{- merge $restart .Values.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "trellis-spoke.pod" . | nindent 6 }}
      containers:
        - name: spoke
          {{- include "trellis-spoke.container" . | nindent 10 }}
          args:
            - spoke
            - --join-token-file=/var/run/trellis/join/token
            - {{ printf "--namespace=%s" .Release.Namespace | quote }}
            - --health-addr=[$(POD_IP)]:{{ int .Values.ports.health }}
            - {{ printf "--log-level=%v" .Values.log.level | quote }}
            - {{ printf "--log-format=%s" .Values.log.format | quote }}
            {{- with .Values.gatewayURL }}
            - {{ printf "--gateway-url=%s" . | quote }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "trellis-spoke.env" . | nindent 12 }}
            {{- if or .Values.proxy.httpsProxy .Values.proxy.existingSecret }}
            - name: HTTPS_PROXY
              valueFrom:
                secretKeyRef: {name: {{ .Values.proxy.existingSecret | default "trellis-spoke-proxy" | quote }}, key: httpsProxy}
            # The cluster's own API server is never behind the proxy.
            - name: NO_PROXY
              value: {{ list "$(KUBERNETES_SERVICE_HOST)" .Values.proxy.noProxy | compact | join "," | quote }}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: health, containerPort: {{ int .Values.ports.health }}}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          # Ready means that the tunnel is up, so `helm --wait` waits for the join.
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
            - {name: join, mountPath: /var/run/trellis/join, readOnly: true}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: join
          secret:
            secretName: {{ .Values.existingJoinTokenSecret | default "trellis-spoke-join" | quote }}
            # A spoke that has joined needs no token.
            optional: true
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
