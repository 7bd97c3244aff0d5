---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: accessclaims.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    - trellis-tenant
    kind: AccessClaim
    listKind: AccessClaimList
    plural: accessclaims
    shortNames:
    - aclaim
    singular: accessclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.shootClaimRef.name
      name: Claim
      type: string
    - jsonPath: .spec.clusterRole
      name: Role
      type: string
    - jsonPath: .status.expiresAt
      name: Expires
      type: string
    - jsonPath: .status.secretRef.name
      name: Secret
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
        description: AccessClaim yields a kubeconfig for a claimed shoot.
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
            description: AccessClaimSpec asks for a role on a claimed shoot.
            properties:
              clusterRole:
                description: clusterRole is one that the claim's class offers. On
                  a shared shoot it holds in the claim's namespace alone.
                maxLength: 253
                minLength: 1
                pattern: ^[^/%]+$
                type: string
              oidc:
                description: oidc gives the role to people, as their identity provider
                  names them, and not to a token.
                properties:
                  groups:
                    description: groups are the names of groups, all of whose members
                      are meant.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: 'names that start with system: are Kubernetes'' own'
                      rule: self.all(name, !name.startsWith('system:'))
                  users:
                    description: users are the names of single people.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: 'names that start with system: are Kubernetes'' own'
                      rule: self.all(name, !name.startsWith('system:'))
                type: object
                x-kubernetes-validations:
                - message: name a user or a group
                  rule: (has(self.users) && size(self.users) > 0) || (has(self.groups)
                    && size(self.groups) > 0)
              shootClaimRef:
                description: shootClaimRef names a ShootClaim in this namespace.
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
                - message: 'shootClaimRef cannot change: make a new claim'
                  rule: self == oldSelf
              ttl:
                description: ttl is how long access lasts, from creation. The default
                  is the longest that the class allows.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be positive, such as 8h
                  rule: duration(self) > duration('0s')
            required:
            - clusterRole
            - shootClaimRef
            type: object
            x-kubernetes-validations:
            - message: 'ttl cannot change: make a new claim'
              rule: has(self.ttl) == has(oldSelf.ttl) && (!has(self.ttl) || duration(self.ttl)
                == duration(oldSelf.ttl))
            - message: 'oidc cannot be added or removed: make a new claim'
              rule: has(self.oidc) == has(oldSelf.oidc)
          status:
            default:
              observedGeneration: 0
            description: AccessClaimStatus says what was granted.
            properties:
              admittedGeneration:
                description: admittedGeneration is the latest generation that the
                  class has allowed.
                format: int64
                type: integer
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              secretRef:
                description: secretRef names a Secret in this namespace whose key
                  "kubeconfig" gives the access.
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
              tokenExpiresAt:
                description: |-
                  tokenExpiresAt is when the token now in the Secret ends. If access lasts
                  longer, the hub replaces the token well before then.
                format: date-time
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
