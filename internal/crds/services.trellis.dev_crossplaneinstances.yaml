---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: crossplaneinstances.services.trellis.dev
spec:
  group: services.trellis.dev
  names:
    categories:
    - trellis
    kind: CrossplaneInstance
    listKind: CrossplaneInstanceList
    plural: crossplaneinstances
    shortNames:
    - xpinst
    singular: crossplaneinstance
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.claimRef.namespace
      name: Tenant
      type: string
    - jsonPath: .spec.claimRef.name
      name: Claim
      type: string
    - jsonPath: .spec.shootRef.name
      name: Shoot
      type: string
    - jsonPath: .status.installedVersion
      name: Version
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
        description: CrossplaneInstance is the platform's record of a tenant's Crossplane,
          named after its ShootBinding. The hub writes it.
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
            description: CrossplaneInstanceSpec is a record, not a wish. It is in
              spec so that it survives a restore without status.
            properties:
              assigned:
                description: assigned is what the shoot is to run. A package that
                  is not in order is being removed.
                items:
                  description: Assignment is an item as the catalogue had it when
                    it was given to an instance.
                  properties:
                    caBundleRef:
                      description: caBundleRef is set only for Crossplane itself,
                        and holds for its packages too.
                      properties:
                        key:
                          default: ca.crt
                          description: key in the ConfigMap's data.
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
                    kind:
                      description: kind of the component.
                      enum:
                      - Crossplane
                      - Provider
                      - Function
                      - Configuration
                      type: string
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      type: string
                    pullSecretRefs:
                      description: pullSecretRefs name Secrets in the hub's namespace.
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
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                    source:
                      description: source is a package's reference or, for Crossplane
                        itself, the name of a DeploymentRevision.
                      maxLength: 512
                      type: string
                    version:
                      description: version of the component.
                      maxLength: 63
                      type: string
                  required:
                  - kind
                  - name
                  - source
                  - version
                  type: object
                maxItems: 512
                type: array
                x-kubernetes-list-type: atomic
              claimRef:
                description: claimRef names the ShootClaim, and so the Crossplane,
                  on the onboarding cluster.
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
              deletionPolicy:
                description: deletionPolicy is set to Uninstall just before the hub
                  deletes this object, so a deletion by hand removes nothing.
                enum:
                - Orphan
                - Uninstall
                type: string
              move:
                description: move is set from when an edit of the catalogue reaches
                  this instance until its rollout ends.
                properties:
                  at:
                    description: at is when it did.
                    format: date-time
                    type: string
                  previous:
                    description: previous holds what the changed components had, which
                      is where a rollback goes.
                    items:
                      description: Assignment is an item as the catalogue had it when
                        it was given to an instance.
                      properties:
                        caBundleRef:
                          description: caBundleRef is set only for Crossplane itself,
                            and holds for its packages too.
                          properties:
                            key:
                              default: ca.crt
                              description: key in the ConfigMap's data.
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
                        kind:
                          description: kind of the component.
                          enum:
                          - Crossplane
                          - Provider
                          - Function
                          - Configuration
                          type: string
                        name:
                          description: name in the catalogue.
                          maxLength: 63
                          type: string
                        pullSecretRefs:
                          description: pullSecretRefs name Secrets in the hub's namespace.
                          items:
                            description: Reference names an object whose kind and
                              namespace follow from the field that holds it.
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
                          maxItems: 8
                          type: array
                          x-kubernetes-list-type: atomic
                        source:
                          description: source is a package's reference or, for Crossplane
                            itself, the name of a DeploymentRevision.
                          maxLength: 512
                          type: string
                        version:
                          description: version of the component.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      - source
                      - version
                      type: object
                    maxItems: 512
                    type: array
                    x-kubernetes-list-type: atomic
                  wasUnhealthy:
                    description: wasUnhealthy means that they were failing already,
                      so that a failure now is not the edit's.
                    type: boolean
                required:
                - at
                - previous
                type: object
              order:
                description: 'order is what the tenant wants: what was seen, and what
                  only a restore has taken from it.'
                items:
                  description: Item is a component in one version.
                  properties:
                    kind:
                      description: kind of the component.
                      enum:
                      - Crossplane
                      - Provider
                      - Function
                      - Configuration
                      type: string
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      type: string
                    version:
                      description: version of the component.
                      maxLength: 63
                      type: string
                  required:
                  - kind
                  - name
                  - version
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              refusals:
                description: refusals are the items of order that have not been assigned.
                items:
                  description: Refusal says why an item is not installed, in words
                    for the tenant.
                  properties:
                    kind:
                      description: kind of the component.
                      enum:
                      - Crossplane
                      - Provider
                      - Function
                      - Configuration
                      type: string
                    message:
                      description: message names the cause and the next step.
                      maxLength: 1024
                      type: string
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      type: string
                    reason:
                      description: reason, as in a condition.
                      maxLength: 128
                      type: string
                    version:
                      description: version of the component.
                      maxLength: 63
                      type: string
                  required:
                  - kind
                  - message
                  - name
                  - reason
                  - version
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              rejected:
                description: rejected is the digest of an edit that failed here and
                  was taken back. It halts that edit's rollout.
                maxLength: 63
                type: string
              seen:
                description: seen is the tenant's object as it was last read. It tells
                  an edit from a restore.
                properties:
                  generation:
                    description: generation of the object.
                    format: int64
                    type: integer
                  items:
                    description: items of its spec.
                    items:
                      description: Item is a component in one version.
                      properties:
                        kind:
                          description: kind of the component.
                          enum:
                          - Crossplane
                          - Provider
                          - Function
                          - Configuration
                          type: string
                        name:
                          description: name in the catalogue.
                          maxLength: 63
                          type: string
                        version:
                          description: version of the component.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      - version
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  uid:
                    description: uid of the object.
                    maxLength: 128
                    type: string
                required:
                - generation
                - items
                - uid
                type: object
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
                x-kubernetes-validations:
                - message: shootRef cannot change
                  rule: self == oldSelf
            required:
            - claimRef
            - order
            - seen
            - shootRef
            type: object
          status:
            default:
              observedGeneration: 0
            description: CrossplaneInstanceStatus is what the hub last saw of the
              shoot.
            properties:
              components:
                description: components are Crossplane and each package, in words
                  for the tenant.
                items:
                  description: InstanceComponent is a component as the rollout sees
                    it.
                  properties:
                    health:
                      description: health is that of what is assigned, which may not
                        be what is wanted.
                      enum:
                      - Healthy
                      - Progressing
                      - Failed
                      - Unknown
                      type: string
                    kind:
                      description: kind of the component.
                      enum:
                      - Crossplane
                      - Provider
                      - Function
                      - Configuration
                      type: string
                    message:
                      description: message names the cause and the next step.
                      maxLength: 1024
                      type: string
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      type: string
                    ready:
                      description: ready is true if the wanted version runs, and is
                        healthy.
                      type: boolean
                    reason:
                      description: reason, as in a condition.
                      maxLength: 128
                      type: string
                    runningVersion:
                      description: runningVersion is the one that last came up.
                      maxLength: 63
                      type: string
                    since:
                      description: since is when health last changed.
                      format: date-time
                      type: string
                    wantedVersion:
                      description: wantedVersion is absent for a package that is being
                        removed.
                      maxLength: 63
                      type: string
                  required:
                  - health
                  - kind
                  - name
                  - ready
                  - since
                  type: object
                maxItems: 512
                type: array
                x-kubernetes-list-type: atomic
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
              installedVersion:
                description: installedVersion is the last that the shoot was given,
                  whether or not it came up. Upgrades are judged from it.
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
    served: true
    storage: true
    subresources:
      status: {}
