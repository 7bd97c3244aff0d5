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

# From `trellis join-token`. It is not needed once the spoke has joined.
joinToken: ""
# Or a Secret with the key "token". Restart the Pod after you change it.
existingJoinTokenSecret: ""

# Takes the place of the gateway's address in the token.
gatewayURL: ""

# Lets the spoke's account read, create and change every kind. `trellis plan` needs that for its
# dry runs, but only until something is installed on this shoot with the installer's own account.
planBeforeFirstInstall: true

proxy:
  # Such as http://user:password@proxy.example.org:3128. It is kept in a Secret.
  httpsProxy: ""
  # Or a Secret with the key "httpsProxy".
  existingSecret: ""
  # Added to the address of this cluster's API server, with commas between.
  noProxy: ""

# The container's port, on the Pod's own address.
ports:
  health: 8081

# Keeps every connection to the spoke out.
networkPolicy:
  enabled: false
  # Rules that cover DNS, this cluster's API server, and the gateway or proxy. No limit if empty.
  egress: []

log:
  # error, info, debug, or a verbosity from 0 to 7.
  level: info
  # json or console.
  format: json

# The memory limit is also Go's GOMEMLIMIT.
resources:
  requests: {cpu: 20m, memory: 48Mi}
  limits: {memory: 256Mi}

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
topologySpreadConstraints: []
priorityClassName: ""

extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
