---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: shootclasses.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    kind: ShootClass
    listKind: ShootClassList
    plural: shootclasses
    shortNames:
    - sclass
    singular: shootclass
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.bound
      name: Bound
      type: integer
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.free
      name: Free
      type: integer
    - jsonPath: .status.released
      name: Released
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.description
      name: Description
      priority: 1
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
        description: ShootClass is a kind of shoot that tenants can claim.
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
            description: ShootClassSpec says who may claim a shoot, where it comes
              from, and what its tenant may do.
            properties:
              access:
                description: access says what an AccessClaim may ask for.
                properties:
                  clusterRoles:
                    description: clusterRoles are the shoot's ClusterRoles that a
                      tenant may have.
                    items:
                      maxLength: 253
                      minLength: 1
                      type: string
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: set
                  maxTTL:
                    description: maxTTL is the longest ttl of an AccessClaim, and
                      that of one that names none.
                    maxLength: 32
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                    x-kubernetes-validations:
                    - message: it must be positive, such as 8h
                      rule: duration(self) > duration('0s')
                  oidc:
                    description: oidc lets an AccessClaim name users and groups of
                      the provider that the shoots trust.
                    properties:
                      clientID:
                        description: clientID of a public client there.
                        maxLength: 253
                        minLength: 1
                        type: string
                      extraScopes:
                        description: extraScopes to ask for, such as email or groups.
                        items:
                          maxLength: 253
                          type: string
                        maxItems: 16
                        type: array
                        x-kubernetes-list-type: set
                      groupsPrefix:
                        description: groupsPrefix is the same for groups.
                        maxLength: 253
                        type: string
                      issuerURL:
                        description: issuerURL of the provider.
                        maxLength: 512
                        pattern: ^https://[^\s@]+$
                        type: string
                      tokens:
                        default: Allowed
                        description: tokens is Forbidden to require OIDC of every
                          AccessClaim.
                        enum:
                        - Allowed
                        - Forbidden
                        type: string
                      usernamePrefix:
                        description: usernamePrefix is the API servers' own, and is
                          put before each user that a tenant names.
                        maxLength: 253
                        type: string
                    required:
                    - clientID
                    - issuerURL
                    type: object
                type: object
              description:
                description: description is shown to tenants.
                maxLength: 512
                type: string
              extensions:
                description: extensions are those that a claim may turn on.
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
              maxClaimTTL:
                description: maxClaimTTL is the longest ttl of a ShootClaim, and that
                  of one that names none.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: it must be positive, such as 8h
                  rule: duration(self) > duration('0s')
              maxClaimsPerNamespace:
                description: maxClaimsPerNamespace is how many claims of this class
                  one namespace may have. Without it, there is no limit.
                format: int32
                minimum: 0
                type: integer
              namespaceSelector:
                description: namespaceSelector selects the namespaces of the onboarding
                  cluster that may claim. Without it, all may.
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
              source:
                description: source says where shoots come from. A change leaves bound
                  claims on their shoots, but a new quota reaches them.
                maxProperties: 1
                minProperties: 1
                properties:
                  blueprint:
                    description: blueprint makes a cluster for each claim, through
                      Cluster API.
                    properties:
                      parameters:
                        description: parameters are the variables that a tenant may
                          set.
                        items:
                          description: Parameter is a variable that a tenant may set,
                            within bounds.
                          properties:
                            choices:
                              description: choices admits exactly these values.
                              items:
                                maxLength: 253
                                minLength: 1
                                type: string
                              maxItems: 64
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: set
                            default:
                              anyOf:
                              - type: integer
                              - type: string
                              description: default is the value for a claim that gives
                                none.
                              x-kubernetes-int-or-string: true
                            description:
                              description: description is shown to tenants.
                              maxLength: 256
                              type: string
                            immutable:
                              description: immutable keeps the value that a cluster
                                was made with.
                              type: boolean
                            integer:
                              description: integer admits whole numbers in a range.
                              properties:
                                maximum:
                                  description: maximum is the greatest.
                                  format: int32
                                  type: integer
                                minimum:
                                  description: minimum is the least value.
                                  format: int32
                                  type: integer
                              required:
                              - maximum
                              - minimum
                              type: object
                              x-kubernetes-validations:
                              - message: minimum is above maximum
                                rule: self.minimum <= self.maximum
                            name:
                              description: name of the variable.
                              maxLength: 63
                              pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                              type: string
                            text:
                              description: text admits one word of letters and digits,
                                which may have - . _ and + inside.
                              properties:
                                maxLength:
                                  default: 63
                                  description: maxLength is the most characters.
                                  format: int32
                                  maximum: 253
                                  minimum: 1
                                  type: integer
                                pattern:
                                  description: pattern is a regular expression that
                                    all of it must match.
                                  maxLength: 256
                                  type: string
                              type: object
                          required:
                          - default
                          - name
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of integer, choices and text
                            rule: '[has(self.integer), has(self.choices), has(self.text)].filter(given,
                              given).size() == 1'
                        maxItems: 32
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      reclaimPolicy:
                        default: Retain
                        description: reclaimPolicy says what becomes of a cluster
                          when its claim ends.
                        enum:
                        - Retain
                        - Delete
                        type: string
                      secretRefs:
                        description: secretRefs name Secrets of the hub's namespace,
                          which are copied into each cluster's.
                        items:
                          description: Reference names an object whose kind and namespace
                            follow from the field that holds it.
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
                        maxItems: 16
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      shoot:
                        description: shoot is what each cluster's Shoot starts with.
                        properties:
                          labels:
                            additionalProperties:
                              type: string
                            description: labels of the Shoot.
                            maxProperties: 32
                            type: object
                          networking:
                            description: networking is as in a Shoot.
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
                            description: provider is as in a Shoot.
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
                            description: trust is as in a Shoot.
                            enum:
                            - Operator
                            - Tenant
                            type: string
                          vars:
                            description: vars are as in a Shoot.
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        type: object
                      slots:
                        description: slots hold what no two clusters may share, such
                          as an address. If there are any, each cluster needs one.
                        items:
                          description: Slot is a set of values that one cluster has
                            for as long as it exists.
                          properties:
                            name:
                              description: name is the same slot in every class that
                                lists it.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                              type: string
                            variables:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                x-kubernetes-int-or-string: true
                              description: variables of the cluster that has it.
                              maxProperties: 128
                              type: object
                          required:
                          - name
                          type: object
                        maxItems: 1024
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                      template:
                        description: template is Cluster API YAML with one Cluster,
                          named ${CLUSTER_NAME}. The hub sets that variable and ${NAMESPACE}.
                        maxLength: 262144
                        minLength: 1
                        type: string
                      variables:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          x-kubernetes-int-or-string: true
                        description: variables fill the template's placeholders, the
                          same for every claim.
                        maxProperties: 128
                        type: object
                    required:
                    - template
                    type: object
                  import:
                    description: import lets a tenant bring a cluster of their own,
                      through a spoke.
                    properties:
                      labels:
                        additionalProperties:
                          type: string
                        description: labels are put on each Shoot.
                        maxProperties: 32
                        type: object
                    type: object
                  pool:
                    description: pool hands out Shoots that are registered already.
                    properties:
                      shared:
                        description: shared gives each claim a namespace, and not
                          a whole shoot.
                        properties:
                          capacity:
                            description: capacity is how many claims one shoot takes.
                            format: int32
                            maximum: 500
                            minimum: 1
                            type: integer
                          containerLimits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: containerLimits are given to containers that
                              set none, without which a quota on cpu or memory refuses
                              them.
                            type: object
                          quota:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: quota is the ResourceQuota of each claim's
                              namespace.
                            type: object
                            x-kubernetes-validations:
                            - message: 'set a quota, such as pods: 20'
                              rule: size(self) > 0
                        required:
                        - capacity
                        - quota
                        type: object
                      shootSelector:
                        description: shootSelector selects Shoots by label, in all
                          namespaces.
                        properties:
                          matchExpressions:
                            description: matchExpressions is a list of label selector
                              requirements. The requirements are ANDed.
                            items:
                              description: |-
                                A label selector requirement is a selector that contains values, a key, and an operator that
                                relates the key and values.
                              properties:
                                key:
                                  description: key is the label key that the selector
                                    applies to.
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
                        x-kubernetes-validations:
                        - message: an empty selector would hand out the whole fleet
                          rule: has(self.matchLabels) && size(self.matchLabels) >
                            0 || has(self.matchExpressions) && size(self.matchExpressions)
                            > 0
                    required:
                    - shootSelector
                    type: object
                type: object
            required:
            - source
            type: object
            x-kubernetes-validations:
            - message: extensions serve a whole cluster, so a shared pool offers none
              rule: '!has(self.source.pool) || !has(self.source.pool.shared) || !has(self.extensions)
                || size(self.extensions) == 0'
            - message: 'cluster-admin could lift a shared namespace''s quota and pod
                security: offer admin'
              rule: '!has(self.source.pool) || !has(self.source.pool.shared) || !has(self.access)
                || !has(self.access.clusterRoles) || !(''cluster-admin'' in self.access.clusterRoles)'
          status:
            default:
              observedGeneration: 0
            description: ShootClassStatus counts a class's claims and shoots.
            properties:
              blueprint:
                description: blueprint is there for a class that has a valid one.
                properties:
                  outdated:
                    description: outdated is the number of claimed clusters that have
                      another revision.
                    format: int32
                    type: integer
                  revision:
                    description: revision is a digest of the blueprint, without its
                      slots and shoot.
                    maxLength: 64
                    type: string
                required:
                - revision
                type: object
              bound:
                description: bound is the number of claims that have a shoot.
                format: int32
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
              free:
                description: free is how many more claims the pool can bind now, without
                  its reserved shoots, or how many of a blueprint's slots are free.
                format: int32
                type: integer
              kubernetesVersions:
                description: kubernetesVersions are those of the pool's shoots.
                items:
                  maxLength: 128
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              released:
                description: released is the number of its shoots that wait for an
                  operator, having had a tenant.
                format: int32
                type: integer
              waiting:
                description: waiting is the number of claims that wait for one.
                format: int32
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
