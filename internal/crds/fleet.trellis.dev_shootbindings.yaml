---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shootbindings.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    kind: ShootBinding
    listKind: ShootBindingList
    plural: shootbindings
    shortNames:
    - sbind
    singular: shootbinding
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.claimRef.namespace
      name: Tenant
      type: string
    - jsonPath: .spec.claimRef.name
      name: Claim
      type: string
    - jsonPath: .spec.className
      name: Class
      type: string
    - jsonPath: .spec.seat.shootRef.name
      name: Shoot
      type: string
    - jsonPath: .status.conditions[?(@.type=="ClaimMissing")].status
      name: Claim-Missing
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
        description: ShootBinding is the platform's record of a ShootClaim. The hub
          writes it, and deleting it releases the shoot.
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
            description: ShootBindingSpec is an admitted claim, and the shoot that
              it has.
            properties:
              claimRef:
                description: claimRef names the ShootClaim on the onboarding cluster.
                properties:
                  name:
                    description: name of the object.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: namespace of the object.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - name
                - namespace
                type: object
                x-kubernetes-validations:
                - message: claimRef cannot change
                  rule: self == oldSelf
              claimUID:
                description: claimUID is that of the claim last seen alive. Only its
                  deletion releases the shoot.
                maxLength: 128
                type: string
              className:
                description: className names the ShootClass.
                maxLength: 63
                type: string
              expiresAt:
                description: expiresAt is when the hub deletes the binding.
                format: date-time
                type: string
              extensions:
                description: extensions are the claim's, as the class had them when
                  they were turned on.
                items:
                  description: OfferedExtension is an extension as the class's operator
                    has set it up.
                  properties:
                    providerConfig:
                      description: providerConfig is as in a Shoot.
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
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              seat:
                description: seat is the shoot that the binding has, or is about to
                  ask for.
                properties:
                  clusterID:
                    description: clusterID tells the cluster apart from a later one
                      whose Shoot has the same name.
                    maxLength: 128
                    type: string
                  namespace:
                    description: namespace is the tenant's part of a shared shoot.
                    maxLength: 63
                    type: string
                  shootRef:
                    description: shootRef names the Shoot.
                    properties:
                      name:
                        description: name of the object.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                      namespace:
                        description: namespace of the object.
                        maxLength: 63
                        minLength: 1
                        type: string
                    required:
                    - name
                    - namespace
                    type: object
                  takenAt:
                    description: takenAt is set once the Shoot records the binding.
                      Until then the seat is only an intent.
                    format: date-time
                    type: string
                  tenancy:
                    description: tenancy says how the tenant has it.
                    enum:
                    - Exclusive
                    - Shared
                    - Imported
                    - Provisioned
                    type: string
                required:
                - shootRef
                - tenancy
                type: object
              variables:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: variables are the claim's.
                maxProperties: 128
                type: object
            required:
            - claimRef
            - claimUID
            - className
            type: object
          status:
            default:
              observedGeneration: 0
            description: ShootBindingStatus is what the claim mirrors.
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
              installed:
                description: installed lists the releases that the hub keeps on the
                  shoot.
                items:
                  description: Installed is one release.
                  properties:
                    name:
                      description: name of the release.
                      maxLength: 253
                      type: string
                    ready:
                      description: ready is true if it runs as it should.
                      type: boolean
                    reason:
                      description: reason says why it is not ready. Operators can
                        see more.
                      maxLength: 1024
                      type: string
                    version:
                      description: version of the chart that runs.
                      maxLength: 253
                      type: string
                  required:
                  - name
                  - ready
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              kubernetesVersion:
                description: kubernetesVersion of the API server.
                maxLength: 128
                type: string
              namespace:
                description: namespace is the tenant's part of a shared shoot.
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
