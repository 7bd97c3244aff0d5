---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: directors.bosh.trellis.dev
spec:
  group: bosh.trellis.dev
  names:
    categories:
    - trellis
    kind: Director
    listKind: DirectorList
    plural: directors
    shortNames:
    - bdir
    singular: director
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.version
      name: Version
      type: string
    - jsonPath: .status.teams
      name: Teams
      type: integer
    - jsonPath: .spec.url
      name: URL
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
        description: Director registers a BOSH Director for tenants to use.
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
            description: DirectorSpec says how to reach a Director, and who may use
              it.
            properties:
              caCert:
                description: caCert is the PEM of the Director's CA. Without it, the
                  system's CAs count.
                maxLength: 65536
                type: string
              checkInterval:
                default: 2m
                description: checkInterval is how often the hub checks that all it
                  has made is still there.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be at least 100ms
                  rule: duration(self) >= duration('100ms')
              cloudProperties:
                description: cloudProperties narrows what tenants may tell the CPI.
                  Without it, they may set any key.
                properties:
                  allowedKeys:
                    description: allowedKeys are the top-level keys that they may
                      have.
                    items:
                      maxLength: 128
                      type: string
                    maxItems: 128
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              downloadFrom:
                description: downloadFrom lists the URLs under which tenants may have
                  the Director download releases and stemcells.
                items:
                  maxLength: 512
                  pattern: ^https?://[^/?#@\s]+(/[^?#\s]*)?$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              namespaceSelector:
                description: |-
                  namespaceSelector says which namespaces of the onboarding cluster may have a Team.
                  An empty one admits all.
                properties:
                  matchExpressions:
                    description: matchExpressions is a list of label selector requirements.
                      The requirements are ANDed.
                    items:
                      description: |-
                        A label selector requirement is a selector that contains values, a key, and an operator that
                        relates the key and values.
                      properties:
                        key:
                          description: key is the label key that the selector applies
                            to.
                          type: string
                        operator:
                          description: |-
                            operator represents a key's relationship to a set of values.
                            Valid operators are In, NotIn, Exists and DoesNotExist.
                          type: string
                        values:
                          description: |-
                            values is an array of string values. If the operator is In or NotIn,
                            the values array must be non-empty. If the operator is Exists or DoesNotExist,
                            the values array must be empty. This array is replaced during a strategic
                            merge patch.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: |-
                      matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                      map is equivalent to an element of matchExpressions, whose key field is "key", the
                      operator is "In", and the values array contains only "value". The requirements are ANDed.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              queuedWarningAfter:
                default: 5m
                description: queuedWarningAfter is how long a task may stay queued
                  before it is flagged.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be at least 100ms
                  rule: duration(self) >= duration('100ms')
              requestTimeout:
                default: 30s
                description: requestTimeout bounds each request. A task whose request
                  got no answer is sought for twice as long before it is posted again.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be at least 100ms
                  rule: duration(self) >= duration('100ms')
              uaaCACert:
                description: uaaCACert is the PEM of UAA's CA, if that is not caCert.
                maxLength: 65536
                type: string
              uaaClient:
                description: uaaClient is the hub's identity. It needs the authorities
                  bosh.admin and clients.admin, and nobody else may use it.
                maxLength: 255
                minLength: 1
                type: string
              uaaClientSecretRef:
                description: uaaClientSecretRef holds that client's secret.
                properties:
                  key:
                    default: secret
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
              uaaURL:
                description: uaaURL is that of its UAA.
                maxLength: 512
                pattern: ^https://[^/?#@\s]+(/[^?#\s]*)?$
                type: string
              url:
                description: url of the Director, such as https://192.0.2.6:25555.
                maxLength: 512
                pattern: ^https://[^/?#@\s]+(/[^?#\s]*)?$
                type: string
            required:
            - namespaceSelector
            - uaaClient
            - uaaClientSecretRef
            - uaaURL
            - url
            type: object
          status:
            default:
              observedGeneration: 0
            description: DirectorStatus is what the Director has told.
            properties:
              canCompile:
                description: canCompile is true if a cloud config that all teams share
                  has a compilation block.
                type: boolean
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
              name:
                description: name of the Director.
                maxLength: 256
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              teams:
                description: teams is the number of namespaces that have joined.
                format: int32
                type: integer
              version:
                description: version of the Director.
                maxLength: 256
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
