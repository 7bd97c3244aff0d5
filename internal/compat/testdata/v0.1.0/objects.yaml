# Written by `make snapshot`. Do not edit. sha256:0671ebe97520f8d38891738260966c7c2146c860932b3f15f4b601fe5bf059fa
apiVersion: bosh.trellis.dev/v1alpha1
kind: AZ
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  cloudProperties:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  configName: configname
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: BaseImage
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  baseImageName: baseimagename
  sha1: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  url: https://example.org/path
  version: version
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Compilation
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  azCloudProperties:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  cloudProperties:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  cpu: 2
  ephemeralDiskSize: 2
  networkType: manual
  ram: 2
  replicas: 2
  subnet:
    cloudProperties:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    dns:
    - dns
    gateway: gateway
    range: range
    reserved:
    - reserved
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  configName: configname
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata:
  annotations:
    bosh.trellis.dev/record: '{"deploymentName":"deployment-samples-replicas-d00e4d33388b","serial":3,"action":"action","contextID":"contextid","at":"2020-01-01T00:00:00Z","digest":"digest","manifestDigest":"manifestdigest","deployedManifestDigest":"deployedmanifestdigest","request":"request","result":"result","error":"error","task":{"id":2,"action":"action","state":"state","stage":"stage","error":"error"},"retries":2,"uses":["uses"]}'
    bosh.trellis.dev/redeploy: "1"
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: replicas
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  azs:
  - azs
  baseImage: baseimage
  containers:
  - exportedConfiguration:
      key:
        exported: true
        internalLink: internallink
    importedConfiguration:
      key:
        importedFrom: importedfrom
        internalLink: internallink
    resources:
      cpu: 2
      ephemeralDiskSize: 2
      persistentDiskSize: 2
      ram: 2
    role: role
  extensions:
  - extensions
  network: network
  replicas: 2
  staticIPs:
  - staticips
  updateStrategy:
    canaries: 2
    maxReadySeconds: 2
    maxUnavailableReplicas: 2
    minReadySeconds: 2
    type: delete-create
  variables:
  - name: name
    options:
      alternativeNames:
      - alternativenames
      ca: ca
      commonName: commonname
      extendedKeyUsage:
      - client_auth
      isCA: true
    type: certificate
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  deploymentName: deploymentname
  instances:
  - az: az
    id: id
    ips:
    - ips
  observedGeneration: 2
  record:
    action: action
    at: "2020-01-01T00:00:00Z"
    contextID: contextid
    deployedManifestDigest: deployedmanifestdigest
    deploymentName: deploymentname
    digest: digest
    error: error
    manifestDigest: manifestdigest
    request: request
    result: result
    retries: 2
    serial: 2
    task:
      action: action
      error: error
      id: 2
      stage: stage
      state: state
    uses:
    - uses
  task:
    action: action
    error: error
    id: 2
    stage: stage
    state: state
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Deployment
metadata:
  annotations:
    bosh.trellis.dev/record: '{"deploymentName":"deployment-samples-percent-de6c66595777","serial":3,"action":"action","contextID":"contextid","at":"2020-01-01T00:00:00Z","digest":"digest","manifestDigest":"manifestdigest","deployedManifestDigest":"deployedmanifestdigest","request":"request","result":"result","error":"error","task":{"id":2,"action":"action","state":"state","stage":"stage","error":"error"},"retries":2,"uses":["uses"]}'
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: percent
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  azs:
  - azs
  baseImage: baseimage
  containers:
  - exportedConfiguration:
      key:
        exported: true
        internalLink: internallink
    importedConfiguration:
      key:
        importedFrom: importedfrom
        internalLink: internallink
    resources:
      cpu: 2
      ephemeralDiskSize: 2
      persistentDiskSize: 2
      ram: 2
    role: role
  extensions:
  - extensions
  network: network
  replicas: 2
  staticIPs:
  - staticips
  updateStrategy:
    canaries: 2
    maxReadySeconds: 2
    maxUnavailablePercent: 2
    minReadySeconds: 2
    type: delete-create
  variables:
  - name: name
    type: password
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  deploymentName: deploymentname
  instances:
  - az: az
    id: id
    ips:
    - ips
  observedGeneration: 2
  record:
    action: action
    at: "2020-01-01T00:00:00Z"
    contextID: contextid
    deployedManifestDigest: deployedmanifestdigest
    deploymentName: deploymentname
    digest: digest
    error: error
    manifestDigest: manifestdigest
    request: request
    result: result
    retries: 2
    serial: 2
    task:
      action: action
      error: error
      id: 2
      stage: stage
      state: state
    uses:
    - uses
  task:
    action: action
    error: error
    id: 2
    stage: stage
    state: state
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Director
metadata:
  annotations:
    bosh.trellis.dev/uuid: 3c2b1a09-8f7e-4d6c-b5a4-938271605f4e
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  caCert: cacert
  checkInterval: 1h0m0s
  cloudProperties:
    allowedKeys:
    - allowedkeys
  downloadFrom:
  - https://example.org/path
  namespaceSelector:
    matchExpressions:
    - key: key
      operator: operator
      values:
      - values
    matchLabels:
      key: value
  queuedWarningAfter: 1h0m0s
  requestTimeout: 1h0m0s
  uaaCACert: uaacacert
  uaaClient: uaaclient
  uaaClientSecretRef:
    key: key
    name: name
  uaaURL: https://example.org/path
  url: https://example.org/path
status:
  canCompile: true
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  name: name
  observedGeneration: 2
  teams: 2
  version: version
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Extension
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  cloudProperties:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  configName: configname
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Network
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  subnets:
  - azs:
    - azs
    cloudProperties:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    dns:
    - dns
    gateway: gateway
    range: range
    reserved:
    - reserved
    static:
    - static
  type: manual
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  configName: configname
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Release
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  releaseName: releasename
  sha1: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  url: https://example.org/path
  version: version
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Role
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  properties:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  source:
    job: job
    release: release
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Team
metadata:
  annotations:
    bosh.trellis.dev/rotate: "1"
    bosh.trellis.dev/uuid: 3c2b1a09-8f7e-4d6c-b5a4-938271605f4e
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  director: director
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  secretSince: "2020-01-01T00:00:00Z"
  teamName: teamname
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: Upload
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  claims:
  - failure:
      count: 2
      message: message
      reason: reason
      retryAt: "2020-01-01T00:00:00Z"
    name: name
    namespace: namespace
    sha1: sha1
    url: url
  director: director
  fingerprint: fingerprint
  kind: Release
  name: name
  partial: true
  present: true
  sha1: sha1
  task:
    action: action
    afterID: 2
    before: before
    id: 2
    postedAt: "2020-01-01T00:00:00Z"
    queuedSince: "2020-01-01T00:00:00Z"
    sha1: sha1
    url: url
  undeleted:
    count: 2
    message: message
    reason: reason
    retryAt: "2020-01-01T00:00:00Z"
  uploadedByHub: true
  verified: true
  version: version
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessClaim
metadata:
  annotations:
    trellis.dev/created-at: "2019-12-02T00:00:00Z"
    trellis.dev/requester: tenant
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  clusterRole: clusterrole
  oidc:
    groups:
    - groups
    users:
    - users
  shootClaimRef:
    name: name
  ttl: 1h0m0s
status:
  admittedGeneration: 2
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  expiresAt: "2020-01-01T00:00:00Z"
  observedGeneration: 2
  secretRef:
    name: name
  tokenExpiresAt: "2020-01-01T00:00:00Z"
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessRequest
metadata:
  annotations:
    fleet.trellis.dev/access-claim: team-a/read-only
    fleet.trellis.dev/claim-requester: '{"name":"tenant","verified":true}'
    trellis.dev/account-id: 6f1d2c3b-4a59-4e68-9d77-8c6b5a493827
    trellis.dev/created-at: "2019-12-01T00:00:00Z"
    trellis.dev/requester: operator
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  createNamespaces:
  - createnamespaces
  credential: Token
  oidc:
    clientID: clientid
    extraScopes:
    - extrascopes
    groups:
    - groups
    issuerURL: https://example.org/path
    users:
    - users
  permissions:
  - namespace: namespace
    rules:
    - apiGroups:
      - apigroups
      nonResourceURLs:
      - nonresourceurls
      resourceNames:
      - resourcenames
      resources:
      - resources
      verbs:
      - verbs
  roleRefs:
  - kind: ClusterRole
    name: name
    namespace: namespace
  shootRef:
    name: name
  ttl: 1h0m0s
status:
  audit:
    digest: digest
    records: 2
    requester:
      name: name
      verified: true
    since: "2020-01-01T00:00:00Z"
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  expiresAt: "2020-01-01T00:00:00Z"
  observedGeneration: 2
  secretRef:
    name: name
  tokenExpiresAt: "2020-01-01T00:00:00Z"
  username: username
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: BlueprintInstance
metadata:
  annotations:
    trellis.dev/moving: "true"
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  bindingName: bindingname
  className: classname
  createdAt: "2020-01-01T00:00:00Z"
  objects:
  - apiVersion: apiversion
    kind: kind
    name: name
  recipe:
    parameters:
    - default: default
      description: description
      immutable: true
      integer:
        maximum: 2
        minimum: 2
      name: A
    - choices:
      - choices
      default: default
      description: description
      immutable: true
      name: B
    - default: default
      description: description
      immutable: true
      name: C
      text:
        maxLength: 2
        pattern: pattern
    reclaimPolicy: Retain
    secretRefs:
    - name: name
    template: template
    variables:
      key: value
  releasedAt: "2020-01-01T00:00:00Z"
  shoot:
    labels:
      key: value
    networking:
      type: type
    provider:
      type: type
    trust: Operator
    vars:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
  slot:
    name: name
    variables:
      key: value
  values:
    key: value
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  revision: revision
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Catalog
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: trellis
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  classes:
  - access:
      clusterRoles:
      - clusterroles
      maxTTL: 1h0m0s
      oidc:
        clientID: clientid
        extraScopes:
        - extrascopes
        groupsPrefix: groupsprefix
        issuerURL: https://example.org/path
        tokens: Allowed
        usernamePrefix: usernameprefix
    description: description
    extensions:
    - extensions
    kubernetesVersions:
    - kubernetesversions
    maxClaimTTL: 1h0m0s
    maxClaims: 2
    name: name
    parameters:
    - default: default
      description: description
      immutable: true
      integer:
        maximum: 2
        minimum: 2
      name: A
    - choices:
      - choices
      default: default
      description: description
      immutable: true
      name: B
    - default: default
      description: description
      immutable: true
      name: C
      text:
        maxLength: 2
        pattern: pattern
    reclaimPolicy: Retain
    tenancy: Exclusive
  items:
  - deprecatedVersions:
    - deprecatedversions
    kind: kind
    name: name
    versions:
    - versions
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootBinding
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  claimRef:
    name: name
    namespace: namespace
  claimUID: claimuid
  className: classname
  expiresAt: "2020-01-01T00:00:00Z"
  extensions:
  - providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  seat:
    clusterID: clusterid
    namespace: namespace
    shootRef:
      name: name
      namespace: namespace
    takenAt: "2020-01-01T00:00:00Z"
    tenancy: Exclusive
  variables:
    key: value
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  installed:
  - name: name
    ready: true
    reason: reason
    version: version
  kubernetesVersion: kubernetesversion
  namespace: namespace
  observedGeneration: 2
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClaim
metadata:
  annotations:
    trellis.dev/created-at: "2019-12-03T00:00:00Z"
    trellis.dev/rejoin: "1"
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  className: classname
  extensions:
  - type: type
  ttl: 1h0m0s
  variables:
    key: value
status:
  boundAt: "2020-01-01T00:00:00Z"
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  expiresAt: "2020-01-01T00:00:00Z"
  installed:
  - name: name
    ready: true
    reason: reason
    version: version
  joinSecretRef:
    name: name
  kubernetesVersion: kubernetesversion
  namespace: namespace
  observedGeneration: 2
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: pool
  uid: 00000000-0000-4000-8000-000000000001
spec:
  access:
    clusterRoles:
    - clusterroles
    maxTTL: 1h0m0s
    oidc:
      clientID: clientid
      extraScopes:
      - extrascopes
      groupsPrefix: groupsprefix
      issuerURL: https://example.org/path
      tokens: Allowed
      usernamePrefix: usernameprefix
  description: description
  maxClaimTTL: 1h0m0s
  maxClaimsPerNamespace: 2
  namespaceSelector:
    matchExpressions:
    - key: key
      operator: operator
      values:
      - values
    matchLabels:
      key: value
  source:
    pool:
      shared:
        capacity: 2
        containerLimits:
          key: 500m
        quota:
          key: 500m
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
status:
  blueprint:
    outdated: 2
    revision: revision
  bound: 2
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  free: 2
  kubernetesVersions:
  - kubernetesversions
  observedGeneration: 2
  released: 2
  waiting: 2
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: import
  uid: 00000000-0000-4000-8000-000000000001
spec:
  access:
    clusterRoles:
    - clusterroles
    maxTTL: 1h0m0s
    oidc:
      clientID: clientid
      extraScopes:
      - extrascopes
      groupsPrefix: groupsprefix
      issuerURL: https://example.org/path
      tokens: Allowed
      usernamePrefix: usernameprefix
  description: description
  extensions:
  - providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maxClaimTTL: 1h0m0s
  maxClaimsPerNamespace: 2
  namespaceSelector:
    matchExpressions:
    - key: key
      operator: operator
      values:
      - values
    matchLabels:
      key: value
  source:
    import:
      labels:
        key: value
status:
  blueprint:
    outdated: 2
    revision: revision
  bound: 2
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  free: 2
  kubernetesVersions:
  - kubernetesversions
  observedGeneration: 2
  released: 2
  waiting: 2
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: ShootClass
metadata:
  annotations:
    trellis.dev/audit: 00000000-0000-4000-8000-000000000001 {"step":1,"entries":{"trellis.dev/roll-out":{"digest":"c225a0e1088760037b1c4bacb27b1361"}}}
    trellis.dev/roll-out: 0123456789ab
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: blueprint
  uid: 00000000-0000-4000-8000-000000000001
spec:
  access:
    clusterRoles:
    - clusterroles
    maxTTL: 1h0m0s
    oidc:
      clientID: clientid
      extraScopes:
      - extrascopes
      groupsPrefix: groupsprefix
      issuerURL: https://example.org/path
      tokens: Allowed
      usernamePrefix: usernameprefix
  description: description
  extensions:
  - providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maxClaimTTL: 1h0m0s
  maxClaimsPerNamespace: 2
  namespaceSelector:
    matchExpressions:
    - key: key
      operator: operator
      values:
      - values
    matchLabels:
      key: value
  source:
    blueprint:
      parameters:
      - default: default
        description: description
        immutable: true
        integer:
          maximum: 2
          minimum: 2
        name: A
      - choices:
        - choices
        default: default
        description: description
        immutable: true
        name: B
      - default: default
        description: description
        immutable: true
        name: C
        text:
          maxLength: 2
          pattern: pattern
      reclaimPolicy: Retain
      secretRefs:
      - name: name
      shoot:
        labels:
          key: value
        networking:
          type: type
        provider:
          type: type
        trust: Operator
        vars:
          empty: {}
          list:
          - 9007199254740993
          - 0.5
          - true
          text: <é>
      slots:
      - name: name
        variables:
          key: value
      template: template
      variables:
        key: value
status:
  blueprint:
    outdated: 2
    revision: revision
  bound: 2
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  free: 2
  kubernetesVersions:
  - kubernetesversions
  observedGeneration: 2
  released: 2
  waiting: 2
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  annotations:
    hold-until.trellis.dev/web: 2020-01-04T00:00:00Z "only" web
    pin.trellis.dev/web: '{"revision":"web-0123456789ab","reason":"a regression","until":"2020-02-01T00:00:00Z"}'
    requester.pin.trellis.dev/web: |-
      operator
      {"revision":"web-0123456789ab","reason":"a regression","until":"2020-02-01T00:00:00Z"}
    tenant.trellis.dev/team-a-app-0123456789ab: Dedicated
    trellis.dev/audit: 00000000-0000-4000-8000-000000000001 {"step":1,"entries":{"hold-until.trellis.dev/web":{"digest":"6f862fbb1539abd8edd7ca7d135bcb7c","from":"2020-01-01T00:00:00Z","lasting":{"event":"hold.placed","until":"2020-01-04T00:00:00Z","change":{"registration":"web","reason":"\"only\"
      web"}}},"pin.trellis.dev/web":{"digest":"6f6343d62355a2cfa2a37b0f8e17863d","from":"2020-01-01T00:00:00Z","lasting":{"event":"pin.placed","until":"2020-02-01T00:00:00Z","change":{"registration":"web","revision":"web-0123456789ab","reason":"a
      regression"}}},"trellis.dev/hold-until":{"digest":"8e548a10d42fb2ca395532459ad08fd6","from":"2020-01-01T00:00:00Z","lasting":{"event":"hold.placed","until":"2020-01-03T00:00:00Z","change":{"reason":"all
      of it"}}}}}
    trellis.dev/cluster-id: 0b0e7a52-9c0d-4f0e-8a43-5d1c1f6f7a10
    trellis.dev/hold-until: 2020-01-03T00:00:00Z all of it
    trellis.dev/paused: "true"
    trellis.dev/reserved-for: team-a
    trellis.dev/tenant-extensions: dns
  creationTimestamp: "2020-01-01T00:00:00Z"
  labels:
    env: prod
  name: kubeconfig
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  connection:
    kubeconfig:
      secretRef:
        key: key
        name: name
  deletionPolicy: Orphan
  extensions:
  - credentialsRef:
      name: name
    disabled: true
    providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maintenanceWindows:
  - days:
    - Monday
    duration: 1h0m0s
    start: "02:30"
    timeZone: timezone
  mode: Managed
  networking:
    type: type
  provider:
    type: type
  trust: Operator
  vars:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  clusterID: clusterid
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  extensions:
  - generatedSecretRef:
      name: name
    message: message
    providerStatus:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    ready: true
    reason: reason
    type: type
  kubernetesVersion: kubernetesversion
  observedGeneration: 2
  spokeKey: spokekey
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  annotations:
    trellis.dev/join-expires: "2020-01-02T00:00:00Z"
    trellis.dev/join-token: sha256:1111111111111111111111111111111111111111111111111111111111111111
    trellis.dev/spent-join-tokens: sha256:2222222222222222222222222222222222222222222222222222222222222222
      sha256:1111111111111111111111111111111111111111111111111111111111111111
    trellis.dev/spoke-key: sha256:3333333333333333333333333333333333333333333333333333333333333333
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: spoke
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  connection:
    spoke: {}
  deletionPolicy: Orphan
  extensions:
  - credentialsRef:
      name: name
    disabled: true
    providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maintenanceWindows:
  - days:
    - Monday
    duration: 1h0m0s
    start: "02:30"
    timeZone: timezone
  mode: Managed
  networking:
    type: type
  provider:
    type: type
  trust: Operator
  vars:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  clusterID: clusterid
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  extensions:
  - generatedSecretRef:
      name: name
    message: message
    providerStatus:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    ready: true
    reason: reason
    type: type
  kubernetesVersion: kubernetesversion
  observedGeneration: 2
  spokeKey: spokekey
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  annotations:
    trellis.dev/abandon: "true"
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: cluster-api
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  connection:
    clusterAPI:
      clusterRef:
        name: name
  deletionPolicy: Orphan
  extensions:
  - credentialsRef:
      name: name
    disabled: true
    providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maintenanceWindows:
  - days:
    - Monday
    duration: 1h0m0s
    start: "02:30"
    timeZone: timezone
  mode: Managed
  networking:
    type: type
  provider:
    type: type
  trust: Operator
  vars:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  clusterID: clusterid
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  extensions:
  - generatedSecretRef:
      name: name
    message: message
    providerStatus:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    ready: true
    reason: reason
    type: type
  kubernetesVersion: kubernetesversion
  observedGeneration: 2
  spokeKey: spokekey
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  annotations:
    trellis.dev/released: team-a/app
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: cluster-profile
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  connection:
    clusterProfile:
      accessProvider: accessprovider
      credentialsRef:
        name: name
      name: name
  deletionPolicy: Orphan
  extensions:
  - credentialsRef:
      name: name
    disabled: true
    providerConfig:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    type: type
  maintenanceWindows:
  - days:
    - Monday
    duration: 1h0m0s
    start: "02:30"
    timeZone: timezone
  mode: ReadOnly
  networking:
    type: type
  provider:
    type: type
  trust: Operator
  vars:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
status:
  clusterID: clusterid
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  extensions:
  - generatedSecretRef:
      name: name
    message: message
    providerStatus:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    ready: true
    reason: reason
    type: type
  kubernetesVersion: kubernetesversion
  observedGeneration: 2
  spokeKey: spokekey
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalCluster
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  labels:
    cluster.x-k8s.io/cluster-name: edge
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  controlPlaneEndpoint:
    host: host
    port: 2
  failureDomains:
  - controlPlane: true
    name: name
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  failureDomains:
  - controlPlane: true
    name: name
  initialization:
    provisioned: true
  observedGeneration: 2
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalClusterTemplate
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  template:
    metadata:
      annotations:
        key: value
      labels:
        key: value
    spec:
      controlPlaneEndpoint:
        host: host
        port: 2
      failureDomains:
      - controlPlane: true
        name: name
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachine
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  labels:
    cluster.x-k8s.io/cluster-name: edge
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  host:
    claimedAt: "2020-01-01T00:00:00Z"
    name: name
  hostNamespace: hostnamespace
  hostSelector:
    matchExpressions:
    - key: key
      operator: operator
      values:
      - values
    matchLabels:
      key: value
  image:
    checksum: checksum
    checksumType: auto
    format: raw
    url: url
  providerID: providerid
status:
  addresses:
  - address: address
    type: Hostname
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  failureDomain: failuredomain
  hostState: hoststate
  initialization:
    provisioned: true
  observedGeneration: 2
---
apiVersion: infrastructure.trellis.dev/v1alpha1
kind: BareMetalMachineTemplate
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  template:
    metadata:
      annotations:
        key: value
      labels:
        key: value
    spec:
      hostNamespace: hostnamespace
      hostSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
      image:
        checksum: checksum
        checksumType: auto
        format: raw
        url: url
---
apiVersion: install.trellis.dev/v1alpha1
kind: BackupBucket
metadata:
  annotations:
    install.trellis.dev/phase: Requested
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  bucketName: bucketname
  credentialsRef:
    name: name
  deletionGracePeriod: 1h0m0s
  deletionPolicy: Retain
  provider:
    region: region
    type: type
  providerConfig:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  shootRef:
    name: name
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  generatedSecretRef:
    name: name
  observedGeneration: 2
  providerStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
---
apiVersion: install.trellis.dev/v1alpha1
kind: BackupEntry
metadata:
  annotations:
    install.trellis.dev/phase: Deleting
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  bucketRef:
    name: name
  deletionGracePeriod: 1h0m0s
  deletionPolicy: Retain
  shootRef:
    name: name
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  generatedSecretRef:
    name: name
  observedGeneration: 2
  providerStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: helm
  uid: 00000000-0000-4000-8000-000000000001
spec:
  adopt: true
  helm:
    chart:
      caSecretRef:
        name: name
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      registryProtocol: HTTPS
      secretRef:
        name: name
      url: oci://registry.example.org/charts/web
      version: version
    crdPolicy: Keep
    hookTimeout: 1h0m0s
    ignore:
    - kind: kind
      name: name
      paths:
      - /spec/replicas
    namespace: namespace
    overrides:
    - chart:
        digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
        version: version
      patches:
      - patch: patch
        target:
          annotationSelector: annotationselector
          group: group
          kind: kind
          labelSelector: labelselector
          name: name
          namespace: namespace
          version: version
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
      values:
        empty: {}
        list:
        - 9007199254740993
        - 0.5
        - true
        text: <é>
    patches:
    - patch: patch
      target:
        annotationSelector: annotationselector
        group: group
        kind: kind
        labelSelector: labelselector
        name: name
        namespace: namespace
        version: version
    releaseName: releasename
    values:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
  repair: Enforce
  resources:
  - name: name
    resourceRef:
      kind: Secret
      name: name
  rights:
    permissions:
    - namespace: namespace
      rules:
      - apiGroups:
        - apigroups
        nonResourceURLs:
        - nonresourceurls
        resourceNames:
        - resourcenames
        resources:
        - resources
        verbs:
        - verbs
    roleRefs:
    - kind: ClusterRole
      name: name
      namespace: namespace
status:
  chart:
    digest: digest
    name: name
    version: version
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  revisionRef:
    name: name
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: inline
  uid: 00000000-0000-4000-8000-000000000001
spec:
  adopt: true
  manifests:
    crdPolicy: Keep
    hookTimeout: 1h0m0s
    ignore:
    - kind: kind
      name: name
      paths:
      - /spec/replicas
    namespace: namespace
    overrides:
    - patches:
      - patch: patch
        target:
          annotationSelector: annotationselector
          group: group
          kind: kind
          labelSelector: labelselector
          name: name
          namespace: namespace
          version: version
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
    patches:
    - patch: patch
      target:
        annotationSelector: annotationselector
        group: group
        kind: kind
        labelSelector: labelselector
        name: name
        namespace: namespace
        version: version
    releaseName: releasename
    yaml: yaml
  repair: Enforce
  resources:
  - name: name
    resourceRef:
      kind: Secret
      name: name
  rights:
    permissions:
    - namespace: namespace
      rules:
      - apiGroups:
        - apigroups
        nonResourceURLs:
        - nonresourceurls
        resourceNames:
        - resourcenames
        resources:
        - resources
        verbs:
        - verbs
    roleRefs:
    - kind: ClusterRole
      name: name
      namespace: namespace
status:
  chart:
    digest: digest
    name: name
    version: version
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  revisionRef:
    name: name
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: stored
  uid: 00000000-0000-4000-8000-000000000001
spec:
  adopt: true
  manifests:
    crdPolicy: Keep
    digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
    hookTimeout: 1h0m0s
    ignore:
    - kind: kind
      name: name
      paths:
      - /spec/replicas
    namespace: namespace
    patches:
    - patch: patch
      target:
        annotationSelector: annotationselector
        group: group
        kind: kind
        labelSelector: labelselector
        name: name
        namespace: namespace
        version: version
    releaseName: releasename
  repair: Enforce
  resources:
  - name: name
    resourceRef:
      kind: Secret
      name: name
  rights:
    permissions:
    - namespace: namespace
      rules:
      - apiGroups:
        - apigroups
        nonResourceURLs:
        - nonresourceurls
        resourceNames:
        - resourcenames
        resources:
        - resources
        verbs:
        - verbs
    roleRefs:
    - kind: ClusterRole
      name: name
      namespace: namespace
status:
  chart:
    digest: digest
    name: name
    version: version
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  revisionRef:
    name: name
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata:
  annotations:
    install.trellis.dev/approve-removal: token
    install.trellis.dev/keep-minor: "true"
    trellis.dev/audit: 00000000-0000-4000-8000-000000000001 {"step":1,"entries":{"install.trellis.dev/approve-removal":{"digest":"f66970f2a06e34338fbaff0bcb41bb89"}}}
  creationTimestamp: "2020-01-01T00:00:00Z"
  labels:
    install.trellis.dev/source: name
    trellis.dev/shoot: name
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  chartDigest: chartdigest
  deletionPolicy: Orphan
  dependsOn:
  - name: name
  extensionType: extensiontype
  inputsDigest: inputsdigest
  move:
    at: "2020-01-01T00:00:00Z"
    helmTest: true
    interim: true
    previous: previous
    rollback: true
    run: 2
    sequential: true
    wasUnhealthy: true
  pin:
    reason: reason
    revision: revision
    until: "2020-01-01T00:00:00Z"
  reasons:
  - cause: Always
    dependent: dependent
    resource:
      kind: kind
      type: type
  release:
    name: name
    namespace: namespace
  removal:
    because: because
    since: "2020-01-01T00:00:00.000000Z"
    token: token
  revisionRef:
    name: name
  serves:
  - kind: kind
    primary: true
    type: type
  shootRef:
    name: name
  source:
    kind: kind
    name: name
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  hold:
    manager: manager
    object: object
    reason: reason
    until: "2020-01-01T00:00:00Z"
  lastHealthy:
    chartDigest: chartdigest
    inputsDigest: inputsdigest
    revision: revision
    since: "2020-01-01T00:00:00Z"
  observedGeneration: 2
  running:
    helmRevision: 2
    name: name
    version: version
  wanted:
    digest: digest
    name: name
    version: version
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata:
  annotations:
    install.trellis.dev/approve-removal: 0123456789abcdef
    install.trellis.dev/approve-waves: web-0123456789ab/canary,web-0123456789ab/rest
    install.trellis.dev/expedite: 3 a security fix
    install.trellis.dev/retry: "2"
    install.trellis.dev/rollout-paused: "true"
    install.trellis.dev/undo: "1"
    trellis.dev/audit: 00000000-0000-4000-8000-000000000001 {"step":1,"entries":{"install.trellis.dev/approve-removal":{"digest":"7c37be6f0ade72d1ec60fb555f975fe9"},"install.trellis.dev/approve-waves
      web-0123456789ab/canary":{"digest":"b691da2ca1cf66831c3a61379b004041"},"install.trellis.dev/approve-waves
      web-0123456789ab/rest":{"digest":"18be5d8e01bac16fef538b89cd7e1f1e"},"install.trellis.dev/expedite":{"digest":"a97ad88878e62ad27f8649eb7cadb52e"},"install.trellis.dev/retry
      2":{"digest":"d57855620bfa5403403f531ca1f54747"},"install.trellis.dev/rollout-paused":{"digest":"c004d0ec52bec9d7108e1d4107a4b4c0","from":"2020-01-01T00:00:00Z","lasting":{"event":"rollout.paused","change":{"registration":"sample"}}},"install.trellis.dev/undo":{"digest":"d17fbb9c02cc0ee737e6ef24ae3a2171"}}}
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  dependsOn:
  - name: name
  deployment:
    deploymentRef:
      name: name
    policy: OnDemand
    shootSelector:
      matchExpressions:
      - key: key
        operator: operator
        values:
        - values
      matchLabels:
        key: value
    trust:
    - Operator
  removal:
    budgetPerHour: 2
    policy: Uninstall
  resources:
  - autoEnable: true
    kind: Extension
    primary: true
    type: type
  rollout:
    maxUnavailable: 25%
    minorVersions: Any
    onFailure: Rollback
    progressDeadline: 1h0m0s
    toleratedFailures: 2
    waves:
    - approval: Automatic
      helmTest: true
      maxUnavailable: 25%
      name: name
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
      soak: 1h0m0s
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  failures:
  - message: message
    reason: reason
    shoot: shoot
  observedGeneration: 2
  removals:
    count: 2
    token: token
  revisionRef:
    name: name
  rollout:
    awaitingApproval: awaitingapproval
    phase: Progressing
    run: 2
    waves:
    - away: 2
      failed: 2
      healthy: 2
      moving: 2
      name: name
      passed: true
      pinned: 2
      shoots: 2
  shoots:
    failed: 2
    pinned: 2
    progressing: 2
    readOnly: 2
    ready: 2
    removing: 2
    wanted: 2
---
apiVersion: install.trellis.dev/v1alpha1
kind: DeploymentRevision
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  adopt: true
  helm:
    chart:
      digest: digest
      name: name
      version: version
    crdPolicy: Keep
    hookTimeout: 1h0m0s
    ignore:
    - kind: kind
      name: name
      paths:
      - /spec/replicas
    namespace: namespace
    origin:
      url: url
      version: version
    overrideCharts:
    - asked:
        digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
        version: version
      chart:
        digest: digest
        name: name
        version: version
    overrides:
    - chart:
        digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
        version: version
      patches:
      - patch: patch
        target:
          annotationSelector: annotationselector
          group: group
          kind: kind
          labelSelector: labelselector
          name: name
          namespace: namespace
          version: version
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
      values:
        empty: {}
        list:
        - 9007199254740993
        - 0.5
        - true
        text: <é>
    patches:
    - patch: patch
      target:
        annotationSelector: annotationselector
        group: group
        kind: kind
        labelSelector: labelselector
        name: name
        namespace: namespace
        version: version
    releaseName: releasename
    values:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
  repair: Enforce
  resources:
  - name: name
    resourceRef:
      kind: Secret
      name: name
  rights:
    permissions:
    - namespace: namespace
      rules:
      - apiGroups:
        - apigroups
        nonResourceURLs:
        - nonresourceurls
        resourceNames:
        - resourcenames
        resources:
        - resources
        verbs:
        - verbs
    roleRefs:
    - kind: ClusterRole
      name: name
      namespace: namespace
---
apiVersion: install.trellis.dev/v1alpha1
kind: Plan
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  deployments:
  - name: name
    spec:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
  registrations:
  - name: name
    spec:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
  shootTimeoutSeconds: 2
  shoots:
  - labels:
      key: value
    name: name
    namespace: namespace
  ttlSeconds: 2
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  result:
    cut:
    - cut
    diffs:
      key: value
    groups:
    - action: Install
      awaitsApproval: true
      count: 2
      from: from
      message: message
      notes:
      - notes
      objects:
      - action: Create
        apiVersion: apiversion
        diff: diff
        error: error
        hook: hook
        kind: kind
        name: name
        namespace: namespace
        random: true
        unverified: unverified
      registration: registration
      release: release
      to: to
      verdict: Planned
      waves:
      - count: 2
        manual: true
        name: name
        number: 2
        shoots:
        - shoots
    reminders:
    - reminders
    summary:
      adopt: 2
      change: 2
      failed: 2
      install: 2
      remove: 2
      shoots: 2
      unknown: 2
---
apiVersion: install.trellis.dev/v1alpha1
kind: Rollout
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  approvedRemovals:
  - approvedremovals
  badRevisions:
  - badrevisions
  budgetExceededAt: "2020-01-01T00:00:00.000000Z"
  budgetSpent:
  - at: "2020-01-01T00:00:00Z"
    removal: removal
  runs:
  - chart:
      digest: digest
      name: name
      version: version
    endedAt: "2020-01-01T00:00:00Z"
    expedited: expedited
    failure:
      message: message
      reason: reason
      shoot: shoot
    number: 2
    passedWaves:
    - passedwaves
    phase: Progressing
    resourcesDigest: resourcesdigest
    revision: revision
    startedAt: "2020-01-01T00:00:00Z"
    trigger: Revision
---
apiVersion: services.trellis.dev/v1alpha1
kind: CrossplaneInstance
metadata:
  annotations:
    services.trellis.dev/removal: Orphan
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  assigned:
  - caBundleRef:
      key: key
      name: name
    kind: Crossplane
    name: name
    pullSecretRefs:
    - name: name
    source: source
    version: version
  claimRef:
    name: name
    namespace: namespace
  deletionPolicy: Orphan
  move:
    at: "2020-01-01T00:00:00Z"
    previous:
    - caBundleRef:
        key: key
        name: name
      kind: Crossplane
      name: name
      pullSecretRefs:
      - name: name
      source: source
      version: version
    wasUnhealthy: true
  order:
  - kind: Crossplane
    name: name
    version: version
  refusals:
  - kind: Crossplane
    message: message
    name: name
    reason: reason
    version: version
  rejected: rejected
  seen:
    generation: 2
    items:
    - kind: Crossplane
      name: name
      version: version
    uid: uid
  shootRef:
    name: name
    namespace: namespace
status:
  components:
  - health: Healthy
    kind: Crossplane
    message: message
    name: name
    ready: true
    reason: reason
    runningVersion: runningversion
    since: "2020-01-01T00:00:00Z"
    wantedVersion: wantedversion
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  installedVersion: installedversion
  observedGeneration: 2
---
apiVersion: services.trellis.dev/v1alpha1
kind: Crossplane
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  namespace: samples
  uid: 00000000-0000-4000-8000-000000000001
spec:
  configurations:
  - name: name
    version: version
  functions:
  - name: name
    version: version
  providers:
  - name: name
    version: version
  version: version
status:
  components:
  - availability: Offered
    kind: Crossplane
    message: message
    name: name
    ready: true
    reason: reason
    runningVersion: runningversion
    wantedVersion: wantedversion
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  observedGeneration: 2
  runningVersion: runningversion
---
apiVersion: services.trellis.dev/v1alpha1
kind: ProviderConfig
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: default
  uid: 00000000-0000-4000-8000-000000000001
spec:
  caBundleRef:
    key: key
    name: name
  configurations:
  - name: name
    pullSecretRefs:
    - name: name
    repository: registry.example.org/team/package
    versions:
    - availability: Offered
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      version: version
  functions:
  - name: name
    pullSecretRefs:
    - name: name
    repository: registry.example.org/team/package
    versions:
    - availability: Offered
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      version: version
  providers:
  - name: name
    pullSecretRefs:
    - name: name
    repository: registry.example.org/team/package
    versions:
    - availability: Offered
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      version: version
  rollout:
    maxUnavailable: 25%
    minorVersions: Any
    onFailure: Rollback
    progressDeadline: 1h0m0s
    toleratedFailures: 2
    waves:
    - approval: Automatic
      helmTest: true
      maxUnavailable: 25%
      name: name
      shootSelector:
        matchExpressions:
        - key: key
          operator: operator
          values:
          - values
        matchLabels:
          key: value
      soak: 1h0m0s
  trust:
  - Operator
  versions:
  - availability: Offered
    chart:
      caSecretRef:
        name: name
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      registryProtocol: HTTPS
      secretRef:
        name: name
      url: oci://registry.example.org/charts/crossplane
      version: version
    image:
      repository: repository
      tag: tag
    pullSecretRefs:
    - name: name
    values:
      empty: {}
      list:
      - 9007199254740993
      - 0.5
      - true
      text: <é>
    version: 1.2.3
status:
  awaitingApproval: awaitingapproval
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  instances: 2
  observedGeneration: 2
  outdatedInstances: 2
  problems:
  - problems
  readyInstances: 2
  usage:
  - availability: Offered
    instances: 2
    kind: Crossplane
    name: name
    version: version
---
apiVersion: extensions.trellis.dev/v1alpha1
kind: BackupBucket
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  bucketName: bucketname
  deletionPolicy: Retain
  providerConfig:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  region: region
  secretRef:
    name: name
  type: type
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  generatedSecretRef:
    name: name
  observedGeneration: 2
  providerStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
---
apiVersion: extensions.trellis.dev/v1alpha1
kind: BackupEntry
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  bucketName: bucketname
  bucketProviderStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  deletionPolicy: Retain
  prefix: prefix/
  providerConfig:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  region: region
  secretRef:
    name: name
  type: type
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  generatedSecretRef:
    name: name
  observedGeneration: 2
  providerStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
---
apiVersion: extensions.trellis.dev/v1alpha1
kind: Extension
metadata:
  creationTimestamp: "2020-01-01T00:00:00Z"
  name: sample
  uid: 00000000-0000-4000-8000-000000000001
spec:
  providerConfig:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
  secretRef:
    name: name
  type: type
status:
  conditions:
  - lastTransitionTime: "2020-01-01T00:00:00Z"
    message: message
    observedGeneration: 2
    reason: reason
    status: "True"
    type: Ready
  generatedSecretRef:
    name: name
  observedGeneration: 2
  providerStatus:
    empty: {}
    list:
    - 9007199254740993
    - 0.5
    - true
    text: <é>
