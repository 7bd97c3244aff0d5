---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shootclaims.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    - trellis-tenant
    kind: ShootClaim
    listKind: ShootClaimList
    plural: shootclaims
    shortNames:
    - claim
    - sclaim
    singular: shootclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.className
      name: Class
      type: string
    - jsonPath: .status.kubernetesVersion
      name: Version
      type: string
    - jsonPath: .status.expiresAt
      name: Expires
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
        description: ShootClaim is a tenant's wish for a cluster.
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
            description: ShootClaimSpec asks for a shoot.
            properties:
              className:
                description: className names a ShootClass. The Catalog in this namespace
                  lists those that are open to it.
                maxLength: 63
                minLength: 1
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
                x-kubernetes-validations:
                - message: 'className cannot change: make a new claim'
                  rule: self == oldSelf
              extensions:
                description: extensions to turn on, of those that the class offers.
                items:
                  description: ExtensionChoice names an extension.
                  properties:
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
              ttl:
                description: |-
                  ttl is how long the claim lasts, from creation. The shoot is then given up as on deletion, and the claim stays, as Expired.
                  It can only grow, unless the claim is Denied. The expiry of an admitted claim never moves earlier.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be positive, such as 8h
                  rule: duration(self) > duration('0s')
              variables:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: variables set the parameters of a class that makes clusters,
                  which the Catalog lists. A change updates the cluster.
                maxProperties: 128
                type: object
            required:
            - className
            type: object
          status:
            default:
              observedGeneration: 0
            description: ShootClaimStatus mirrors what the tenant may know.
            properties:
              boundAt:
                description: boundAt is when the claim got its shoot.
                format: date-time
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
              expiresAt:
                description: expiresAt is when the ttl ends.
                format: date-time
                type: string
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
              joinSecretRef:
                description: joinSecretRef names a Secret in this namespace whose
                  key "command" joins the tenant's cluster. It goes once that is done.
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
        - fieldPath: .spec.ttl
          message: ttl can only grow; to end a claim sooner, delete it
          rule: has(self.spec.ttl) == has(oldSelf.spec.ttl) && (!has(self.spec.ttl)
            || duration(self.spec.ttl) >= duration(oldSelf.spec.ttl)) || has(oldSelf.status)
            && has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c,
            c.reason == 'Denied')
    served: true
    storage: true
    subresources:
      status: {}
