{{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default (print "v" .Chart.AppVersion)) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crossplane
  namespace: {{ .Release.Namespace }}
  labels:
    app: crossplane
    app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
  {{- with .Values.customAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  replicas: 1
  selector:
    matchLabels: {app: crossplane}
  template:
    metadata:
      labels: {app: crossplane}
    spec:
      serviceAccountName: crossplane
      initContainers:
        - name: crossplane-init
          image: {{ quote $image }}
          args: [core, init]
      containers:
        - name: crossplane
          image: {{ quote $image }}
          args: {{ concat (list "core" "start") (.Values.args | default list) | toJson }}
      {{- with .Values.registryCaBundleConfig }}
      {{- if .name }}
          env:
            - {name: CA_BUNDLE_PATH, value: "/certs/{{ .key }}"}
          volumeMounts:
            - {name: ca-certs, mountPath: /certs}
      volumes:
        - name: ca-certs
          configMap:
            name: {{ quote .name }}
            items:
              - {key: {{ quote .key }}, path: {{ quote .key }}}
      {{- end }}
      {{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: crossplane-rbac-manager
  namespace: {{ .Release.Namespace }}
  labels:
    app: crossplane-rbac-manager
    app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
spec:
  replicas: 1
  selector:
    matchLabels: {app: crossplane-rbac-manager}
  template:
    metadata:
      labels: {app: crossplane-rbac-manager}
    spec:
      serviceAccountName: rbac-manager
      containers:
        - name: crossplane
          image: {{ quote $image }}
          args: [rbac, start]
