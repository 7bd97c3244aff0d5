---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: blueprintinstances.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    kind: BlueprintInstance
    listKind: BlueprintInstanceList
    plural: blueprintinstances
    shortNames:
    - bpi
    singular: blueprintinstance
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.className
      name: Class
      type: string
    - jsonPath: .status.revision
      name: Revision
      type: string
    - jsonPath: .spec.recipe.reclaimPolicy
      name: Reclaim
      type: string
    - jsonPath: .spec.releasedAt
      name: Released
      type: date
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
        description: |-
          BlueprintInstance is the hub's record of a cluster that it has made for a claim.
          The cluster's namespace, Cluster and Shoot have the same name as it.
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
            description: BlueprintInstanceSpec is all that a cluster is made from.
            properties:
              bindingName:
                description: bindingName names the ShootBinding that it was made for.
                maxLength: 63
                type: string
              className:
                description: className names the ShootClass.
                maxLength: 63
                type: string
              createdAt:
                description: createdAt is when the Cluster was made. It is never made
                  a second time.
                format: date-time
                type: string
              objects:
                description: objects are those that the hub may have made, and so
                  may prune.
                items:
                  description: MadeObject names an object in an instance's namespace.
                  properties:
                    apiVersion:
                      description: apiVersion in which it was written.
                      maxLength: 317
                      type: string
                    kind:
                      description: kind of the object.
                      maxLength: 63
                      type: string
                    name:
                      description: name of the object.
                      maxLength: 253
                      type: string
                  required:
                  - apiVersion
                  - kind
                  - name
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
              recipe:
                description: recipe is the class's, as it was when the cluster was
                  made or last rolled out to.
                properties:
                  parameters:
                    description: parameters are the variables that a tenant may set.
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
                          description: immutable keeps the value that a cluster was
                            made with.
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
                              description: pattern is a regular expression that all
                                of it must match.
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
                    description: reclaimPolicy says what becomes of a cluster when
                      its claim ends.
                    enum:
                    - Retain
                    - Delete
                    type: string
                  secretRefs:
                    description: secretRefs name Secrets of the hub's namespace, which
                      are copied into each cluster's.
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
                  template:
                    description: template is Cluster API YAML with one Cluster, named
                      ${CLUSTER_NAME}. The hub sets that variable and ${NAMESPACE}.
                    maxLength: 262144
                    minLength: 1
                    type: string
                  variables:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      x-kubernetes-int-or-string: true
                    description: variables fill the template's placeholders, the same
                      for every claim.
                    maxProperties: 128
                    type: object
                required:
                - template
                type: object
              releasedAt:
                description: releasedAt is when the claim ended. From then on, the
                  reclaim policy Delete destroys the cluster.
                format: date-time
                type: string
              shoot:
                description: shoot is what the Shoot starts with.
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
              slot:
                description: slot is the one that it has.
                properties:
                  name:
                    description: name is the same slot in every class that lists it.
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
              values:
                additionalProperties:
                  anyOf:
                  - type: integer
                  - type: string
                  x-kubernetes-int-or-string: true
                description: values are the tenant's, and those of immutable parameters.
                maxProperties: 128
                type: object
            required:
            - bindingName
            - className
            - recipe
            type: object
          status:
            default:
              observedGeneration: 0
            description: BlueprintInstanceStatus reports on the cluster.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              revision:
                description: revision is a digest of the recipe.
                maxLength: 64
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
