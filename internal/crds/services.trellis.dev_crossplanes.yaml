---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: crossplanes.services.trellis.dev
spec:
  group: services.trellis.dev
  names:
    categories:
    - trellis
    - trellis-tenant
    kind: Crossplane
    listKind: CrossplaneList
    plural: crossplanes
    shortNames:
    - xplane
    singular: crossplane
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.version
      name: Wanted
      type: string
    - jsonPath: .status.runningVersion
      name: Running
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
        description: Crossplane orders Crossplane for the shoot of the ShootClaim
          that has the same name.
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
            description: CrossplaneSpec orders Crossplane and its packages. The Catalog
              in this namespace lists what is on offer.
            properties:
              configurations:
                description: configurations to install. One that is taken off this
                  list stays for as long as it has composite resources.
                items:
                  description: Package is an entry of the catalogue, in one version.
                  properties:
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    version:
                      description: version, exactly as the catalogue has it.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                      type: string
                  required:
                  - name
                  - version
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              functions:
                description: functions are the composition functions to install.
                items:
                  description: Package is an entry of the catalogue, in one version.
                  properties:
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    version:
                      description: version, exactly as the catalogue has it.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                      type: string
                  required:
                  - name
                  - version
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              providers:
                description: providers to install. One that is taken off this list
                  stays for as long as it has managed resources.
                items:
                  description: Package is an entry of the catalogue, in one version.
                  properties:
                    name:
                      description: name in the catalogue.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    version:
                      description: version, exactly as the catalogue has it.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                      type: string
                  required:
                  - name
                  - version
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              version:
                description: version of Crossplane, such as 2.1.4. It can rise by
                  one minor version at a time, and never go to a lower one.
                maxLength: 63
                pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                type: string
            required:
            - version
            type: object
          status:
            default:
              observedGeneration: 0
            description: CrossplaneStatus says what runs.
            properties:
              components:
                description: components are Crossplane and each package.
                items:
                  description: OrderedStatus is a component as its tenant sees it.
                  properties:
                    availability:
                      description: availability of the running version. One that is
                        Deprecated or Withdrawn keeps running.
                      enum:
                      - Offered
                      - Deprecated
                      - Withdrawn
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
                    wantedVersion:
                      description: wantedVersion is absent for a package that is being
                        removed.
                      maxLength: 63
                      type: string
                  required:
                  - kind
                  - name
                  - ready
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              runningVersion:
                description: runningVersion is the version of Crossplane that the
                  shoot runs.
                maxLength: 63
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: a name has at most 63 characters, as its ShootClaim's does
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
