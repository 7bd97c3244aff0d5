# No image is published: build the repository's Dockerfile, and push it to your registry.
image:
  repository: trellis
  # The chart's appVersion if empty.
  tag: ""
  # Such as sha256:0123…; it takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Such as [{name: my-registry}].
imagePullSecrets: []

# They share the shoots. One of them also decides for the whole fleet.
replicas: 2

# Optional parts, each with its rights: crossplane, cluster-api, bosh, cluster-profiles, cluster-profile-publishing.
enable: []

# Leave the CRDs to somebody else. The hub then has no right to them.
skipCRDs: false

onboarding:
  # The Secret that `trellis init` wrote. Without it, this cluster plays both roles.
  kubeconfigSecret: ""

# Where spokes, and the users of their shoots, connect. It terminates TLS itself.
gateway:
  enabled: false
  # The address as they see it, such as https://gateway.example.org.
  url: ""
  # The chart and image in the command that `trellis join-token` prints. The image is the hub's if empty.
  spokeChart: ""
  spokeImage: ""
  service:
    type: LoadBalancer
    port: 443
    # 0 lets the cluster choose.
    nodePort: 0
    annotations: {}
    loadBalancerClass: ""
    loadBalancerSourceRanges: []
    externalTrafficPolicy: ""

# The read-only dashboard. It listens on the Pod's loopback, for kubectl port-forward.
dashboard:
  enabled: true
  # Put it behind the Service trellis-dashboard. It then needs a Kubernetes token, and checks its holder's rights.
  expose: false
  # A Secret with tls.crt and tls.key. Without it, put a proxy with TLS before the Service.
  tlsSecret: ""

# The container's ports, on the Pod's own address.
ports:
  health: 8081
  metrics: 8080
  dashboard: 8082
  # Where the replicas reach each other.
  peer: 8444
  gateway: 8443

# Needs the Prometheus operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# The alerts of docs/monitoring.md. Needs the Prometheus operator's CRDs.
prometheusRule:
  enabled: false
  # For your Prometheus's ruleSelector.
  labels: {}
  # Added to every alert, for routing.
  alertLabels: {}
  # Where your copy of docs/monitoring.md is. With it, each alert has a runbook_url.
  runbookURL: ""
  # Changes by an alert's name, such as {TrellisShootsNotReady: {for: 1h, severity: info}, TrellisDriftNotRepaired: {enabled: false}}.
  alerts: {}

# A ConfigMap for the sidecar that loads dashboards into Grafana.
grafanaDashboard:
  enabled: false
  # The hub's if empty.
  namespace: ""
  # What the sidecar looks for.
  labels: {grafana_dashboard: "1"}
  # Such as {grafana_folder: Platform}.
  annotations: {}

networkPolicy:
  enabled: false
  # The peers that may read the metrics. Nobody if empty.
  metricsFrom: []
  # The peers that may reach an exposed dashboard. Everybody if empty.
  dashboardFrom: []
  # The peers that may reach the gateway. Everybody if empty.
  gatewayFrom: []
  # Rules that cover DNS, the API servers and the chart servers. No limit if empty.
  egress: []

log:
  # error, info, debug, or a verbosity from 0 to 7.
  level: info
  # json or console.
  format: json

audit:
  # Where the audit stream goes: - for standard output, a file on one of extraVolumes, or "0" for nowhere.
  log: "-"
  # The admission policy that refuses a false requester. Without it, no record is verified.
  policy: true

# The memory limit is also Go's GOMEMLIMIT.
resources:
  requests: {cpu: 250m, memory: 256Mi}
  limits: {memory: 2Gi}

podDisruptionBudget:
  enabled: true

serviceAccount:
  annotations: {}

# Where the cluster assigns user ids, as OpenShift does, set runAsUser and runAsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector: {matchLabels: {app.kubernetes.io/name: trellis-hub}}
priorityClassName: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
