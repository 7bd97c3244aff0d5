apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bench.metadata" . | nindent 2 }}
data:
  {{- toYaml .Values.config | nindent 2 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "bench.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "bench.selector" . | nindent 4 }}
  ports:
    {{- range $name, $port := .Values.ports }}
    - {name: {{ $name }}, port: {{ $port }}, targetPort: {{ $name }}}
    {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  {{- include "bench.metadata" . | nindent 2 }}
spec:
  controller: example.org/{{ .Release.Name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bench.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "bench.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "bench.selector" . | nindent 8 }}
      annotations:
        checksum/config: {{ toYaml .Values.config | sha256sum }}
    spec:
      serviceAccountName: {{ include "bench.name" . }}
      containers:
        - name: controller
          image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
          args:
            {{- range $name, $value := .Values.config }}
            - --{{ $name }}={{ $value }}
            {{- end }}
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
          ports:
            {{- range $name, $port := .Values.ports }}
            - {name: {{ $name }}, containerPort: {{ $port }}}
            {{- end }}
          {{- range list "livenessProbe" "readinessProbe" }}
          {{ . }}:
            httpGet: {path: /healthz, port: metrics}
            initialDelaySeconds: 10
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
