---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shoots.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    kind: Shoot
    listKind: ShootList
    plural: shoots
    shortNames:
    - sht
    singular: shoot
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .spec.provider.type
      name: Provider
      type: string
    - jsonPath: .spec.networking.type
      name: Networking
      priority: 1
      type: string
    - jsonPath: .spec.trust
      name: Trust
      priority: 1
      type: string
    - jsonPath: .spec.mode
      name: Mode
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Shoot is a cluster that the hub manages.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ShootSpec says how to reach a cluster and what it is like.
            properties:
              connection:
                description: connection says how the hub reaches the cluster.
                maxProperties: 1
                minProperties: 1
                properties:
                  clusterAPI:
                    description: clusterAPI connects directly to a cluster that Cluster
                      API manages on the platform.
                    properties:
                      clusterRef:
                        description: clusterRef names a Cluster in the Shoot's namespace.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: 'clusterRef cannot change: make another Shoot'
                          rule: self == oldSelf
                    required:
                    - clusterRef
                    type: object
                  clusterProfile:
                    description: clusterProfile connects as a SIG-Multicluster ClusterProfile
                      says.
                    properties:
                      accessProvider:
                        description: |-
                          accessProvider names the profile's access provider that gives the address and the CA.
                          With credentialsRef, it defaults to the profile's first. Without, it defaults to the
                          first in the hub's providers file that the profile offers.
                        maxLength: 253
                        minLength: 1
                        type: string
                      credentialsRef:
                        description: |-
                          credentialsRef names a Secret in the Shoot's namespace with the key token, or the keys
                          tls.crt and tls.key. Without it, the hub runs the plugin that its providers file names.
                        properties:
                          name:
                            description: name of the object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                      name:
                        description: name of the object.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - name
                    type: object
                  kubeconfig:
                    description: kubeconfig connects directly, with a kubeconfig from
                      a Secret.
                    properties:
                      secretRef:
                        description: secretRef names a Secret in the Shoot's namespace.
                        properties:
                          key:
                            default: kubeconfig
                            description: key in the Secret's data.
                            maxLength: 253
                            minLength: 1
                            type: string
                          name:
                            description: name of the object.
                            maxLength: 253
                            minLength: 1
                            pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            type: string
                        required:
                        - name
                        type: object
                    required:
                    - secretRef
                    type: object
                  spoke:
                    description: |-
                      spoke connects through an agent in the cluster, which dials the hub's gateway.
                      The hub then stores no credential for the cluster. See `trellis join-token`.
                    type: object
                type: object
              deletionPolicy:
                default: Orphan
                description: |-
                  deletionPolicy says whether deleting this Shoot leaves its releases
                  running (Orphan) or removes them (Uninstall).
                enum:
                - Orphan
                - Uninstall
                type: string
              extensions:
                description: extensions that the cluster asks for.
                items:
                  description: Extension is an optional capability of a cluster.
                  properties:
                    credentialsRef:
                      description: credentialsRef names a Secret in the Shoot's namespace,
                        which is copied to the shoot.
                      properties:
                        name:
                          description: name of the object.
                          maxLength: 253
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    disabled:
                      description: disabled turns the extension off for this shoot,
                        even if its registration enables it everywhere.
                      type: boolean
                    providerConfig:
                      description: |-
                        providerConfig is any JSON. The extension's controller gets it, and the values
                        of its registration read it as ${extension.providerConfig.NAME}.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    type:
                      description: type, such as dns.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                  required:
                  - type
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              maintenanceWindows:
                description: |-
                  maintenanceWindows are the only times at which a rollout starts to change this
                  shoot. They hold back neither a rollback nor drift repair.
                items:
                  description: MaintenanceWindow is a time that comes back every week.
                  properties:
                    days:
                      description: days on which the window opens. Without them, it
                        opens every day.
                      items:
                        description: Weekday is a day of the week.
                        enum:
                        - Monday
                        - Tuesday
                        - Wednesday
                        - Thursday
                        - Friday
                        - Saturday
                        - Sunday
                        type: string
                      maxItems: 7
                      type: array
                      x-kubernetes-list-type: set
                    duration:
                      description: duration is how long it stays open.
                      maxLength: 32
                      pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                      type: string
                      x-kubernetes-validations:
                      - message: duration is between 1m and 168h
                        rule: duration(self) >= duration('1m') && duration(self) <=
                          duration('168h')
                    start:
                      description: start is the local time at which it opens, such
                        as "22:00".
                      maxLength: 5
                      pattern: ^([01][0-9]|2[0-3]):[0-5][0-9]$
                      type: string
                    timeZone:
                      description: timeZone is an IANA name, such as Europe/Berlin.
                        The default is UTC.
                      maxLength: 64
                      type: string
                  required:
                  - duration
                  - start
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              mode:
                description: mode ReadOnly is for a cluster that the hub may only
                  look at. The default is Managed.
                enum:
                - Managed
                - ReadOnly
                type: string
              networking:
                description: networking is the cluster's pod network.
                properties:
                  type:
                    description: type, such as aws or cilium.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - type
                type: object
              provider:
                description: provider is the infrastructure that the cluster runs
                  on.
                properties:
                  type:
                    description: type, such as aws or cilium.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - type
                type: object
              trust:
                default: Operator
                description: |-
                  trust says who controls the cluster. A registration reaches it only if
                  its deployment.trust lists this value.
                enum:
                - Operator
                - Tenant
                type: string
              vars:
                description: vars are any JSON, which values read as ${shoot.vars.NAME}.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            required:
            - connection
            type: object
            x-kubernetes-validations:
            - message: a clusterAPI connection cannot be ReadOnly, since the hub makes
                its own account there
              rule: '!has(self.mode) || self.mode != ''ReadOnly'' || !has(self.connection.clusterAPI)'
          status:
            default:
              observedGeneration: 0
            description: ShootStatus is what the hub last saw of the cluster.
            properties:
              clusterID:
                description: 'clusterID is the accepted cluster''s identity: the UID
                  of its kube-system namespace.'
                maxLength: 128
                type: string
              conditions:
                description: |-
                  conditions include Ready, Reconciling and Stalled. One that is not as it
                  should be names the cause and the next step.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              extensions:
                description: extensions holds the results of their controllers.
                items:
                  description: ExtensionStatus is the result of one extension's controller.
                  properties:
                    generatedSecretRef:
                      description: generatedSecretRef names a copy, in this namespace,
                        of the Secret that the controller has made.
                      properties:
                        name:
                          description: name of the object.
                          maxLength: 253
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    message:
                      description: message names the cause.
                      maxLength: 2048
                      type: string
                    providerStatus:
                      description: providerStatus is whatever the controller reports.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    ready:
                      description: ready is true when the controller has done what
                        the current spec asks.
                      type: boolean
                    reason:
                      description: reason, as in a condition.
                      maxLength: 1024
                      type: string
                    type:
                      description: type of the extension.
                      maxLength: 63
                      type: string
                  required:
                  - ready
                  - reason
                  - type
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              kubernetesVersion:
                description: kubernetesVersion of the API server.
                maxLength: 128
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              spokeKey:
                description: spokeKey is the hash of the public key of the cluster's
                  spoke, if it has one.
                maxLength: 128
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a name has at most 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
