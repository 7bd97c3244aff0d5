---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: compilations.bosh.trellis.dev
spec:
  group: bosh.trellis.dev
  names:
    categories:
    - trellis
    kind: Compilation
    listKind: CompilationList
    plural: compilations
    shortNames:
    - bcomp
    singular: compilation
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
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
        description: Compilation gives the Director of the same name its compilation
          VMs, which all teams share.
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
            description: CompilationSpec describes the VMs on which a Director compiles
              packages.
            properties:
              azCloudProperties:
                description: azCloudProperties are those of the VMs' own AZ.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              cloudProperties:
                description: cloudProperties of the VMs.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              cpu:
                description: cpu is the number of cores of each.
                format: int32
                maximum: 1024
                minimum: 1
                type: integer
              ephemeralDiskSize:
                description: ephemeralDiskSize of each, in MB.
                format: int32
                minimum: 1
                type: integer
              networkType:
                default: manual
                description: networkType is that of the VMs' own network.
                enum:
                - manual
                - dynamic
                - vip
                type: string
                x-kubernetes-validations:
                - message: VMs cannot compile on a vip network
                  rule: self != 'vip'
              ram:
                description: ram of each, in MB.
                format: int32
                minimum: 1
                type: integer
              replicas:
                description: replicas is the most VMs that compile at once.
                format: int32
                maximum: 256
                minimum: 1
                type: integer
              subnet:
                default: {}
                description: subnet is the only one of that network.
                properties:
                  cloudProperties:
                    description: cloudProperties go to the Director's CPI as they
                      are.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  dns:
                    description: dns lists name servers.
                    items:
                      maxLength: 96
                      type: string
                    maxItems: 8
                    type: array
                    x-kubernetes-list-type: atomic
                  gateway:
                    description: gateway lies in the range.
                    maxLength: 96
                    type: string
                  range:
                    description: range is a CIDR. Only a manual network has one, and
                      must.
                    maxLength: 96
                    type: string
                  reserved:
                    description: reserved are never assigned. Each is an address,
                      a CIDR, or "FIRST - LAST".
                    items:
                      maxLength: 96
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
            required:
            - cpu
            - ephemeralDiskSize
            - ram
            - replicas
            type: object
          status:
            default:
              observedGeneration: 0
            description: ConfigStatus says whether the Director has the cloud config
              that this object becomes.
            properties:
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
              configName:
                description: configName is the name of the cloud config on the Director,
                  and of its entry.
                maxLength: 63
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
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
