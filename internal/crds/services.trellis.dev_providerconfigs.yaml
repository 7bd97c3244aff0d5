---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: providerconfigs.services.trellis.dev
spec:
  group: services.trellis.dev
  names:
    categories:
    - trellis
    kind: ProviderConfig
    listKind: ProviderConfigList
    plural: providerconfigs
    shortNames:
    - xpconfig
    singular: providerconfig
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.instances
      name: Instances
      type: integer
    - jsonPath: .status.outdatedInstances
      name: Outdated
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
        description: ProviderConfig is the operators' catalogue of Crossplane's versions
          and packages.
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
            description: ProviderConfigSpec is the catalogue. The Secrets and the
              ConfigMap that it names are in the hub's namespace.
            properties:
              caBundleRef:
                description: caBundleRef names more authorities for Crossplane and
                  its packages to trust.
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
              configurations:
                description: configurations that tenants can order.
                items:
                  description: CataloguePackage is a package and its versions.
                  properties:
                    name:
                      description: name by which tenants order it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    pullSecretRefs:
                      description: pullSecretRefs are copied to the shoots that have
                        the package.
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
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    repository:
                      description: repository is HOST/PATH, without a tag. Crossplane
                        2 takes only a host that has a dot.
                      maxLength: 255
                      pattern: ^[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)+(:[0-9]+)?(/[-._a-z0-9]+)+$
                      type: string
                    versions:
                      description: versions of the package.
                      items:
                        description: PackageVersion is one version of a package.
                        properties:
                          availability:
                            default: Offered
                            description: availability is Offered, Deprecated or Withdrawn.
                            enum:
                            - Offered
                            - Deprecated
                            - Withdrawn
                            type: string
                          digest:
                            description: digest pins the tag to one content.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          version:
                            description: version is the tag.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                            type: string
                        required:
                        - version
                        type: object
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - version
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - repository
                  - versions
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              functions:
                description: functions that tenants can order.
                items:
                  description: CataloguePackage is a package and its versions.
                  properties:
                    name:
                      description: name by which tenants order it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    pullSecretRefs:
                      description: pullSecretRefs are copied to the shoots that have
                        the package.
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
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    repository:
                      description: repository is HOST/PATH, without a tag. Crossplane
                        2 takes only a host that has a dot.
                      maxLength: 255
                      pattern: ^[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)+(:[0-9]+)?(/[-._a-z0-9]+)+$
                      type: string
                    versions:
                      description: versions of the package.
                      items:
                        description: PackageVersion is one version of a package.
                        properties:
                          availability:
                            default: Offered
                            description: availability is Offered, Deprecated or Withdrawn.
                            enum:
                            - Offered
                            - Deprecated
                            - Withdrawn
                            type: string
                          digest:
                            description: digest pins the tag to one content.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          version:
                            description: version is the tag.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                            type: string
                        required:
                        - version
                        type: object
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - version
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - repository
                  - versions
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              providers:
                description: providers that tenants can order.
                items:
                  description: CataloguePackage is a package and its versions.
                  properties:
                    name:
                      description: name by which tenants order it.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    pullSecretRefs:
                      description: pullSecretRefs are copied to the shoots that have
                        the package.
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
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    repository:
                      description: repository is HOST/PATH, without a tag. Crossplane
                        2 takes only a host that has a dot.
                      maxLength: 255
                      pattern: ^[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)+(:[0-9]+)?(/[-._a-z0-9]+)+$
                      type: string
                    versions:
                      description: versions of the package.
                      items:
                        description: PackageVersion is one version of a package.
                        properties:
                          availability:
                            default: Offered
                            description: availability is Offered, Deprecated or Withdrawn.
                            enum:
                            - Offered
                            - Deprecated
                            - Withdrawn
                            type: string
                          digest:
                            description: digest pins the tag to one content.
                            maxLength: 71
                            pattern: ^sha256:[0-9a-f]{64}$
                            type: string
                          version:
                            description: version is the tag.
                            maxLength: 63
                            pattern: ^[A-Za-z0-9][-._A-Za-z0-9]*$
                            type: string
                        required:
                        - version
                        type: object
                      maxItems: 64
                      minItems: 1
                      type: array
                      x-kubernetes-list-map-keys:
                      - version
                      x-kubernetes-list-type: map
                  required:
                  - name
                  - repository
                  - versions
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              rollout:
                description: rollout says how an edit of a version that is in use
                  reaches the instances.
                properties:
                  maxUnavailable:
                    anyOf:
                    - type: integer
                    - type: string
                    description: maxUnavailable is for the waves that set none. Without
                      it, they take one shoot and then 25% at a time.
                    pattern: ^(100|[1-9][0-9]?)%$
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: want a number from 1, or a share from 1% to 100%
                      rule: type(self) == string || self >= 1
                  minorVersions:
                    description: minorVersions Sequential takes a shoot that is behind
                      through each minor version of the chart. The default is Any.
                    enum:
                    - Any
                    - Sequential
                    type: string
                  onFailure:
                    description: onFailure is Rollback (the default) or Halt.
                    enum:
                    - Rollback
                    - Halt
                    type: string
                  progressDeadline:
                    description: progressDeadline is how long a shoot may take to
                      become healthy. The default is 10m.
                    maxLength: 32
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                    x-kubernetes-validations:
                    - message: progressDeadline is at least 1s
                      rule: duration(self) >= duration('1s')
                  toleratedFailures:
                    description: toleratedFailures is how many shoots may fail before
                      the rollout halts.
                    format: int32
                    minimum: 0
                    type: integer
                  waves:
                    description: waves come in this order. A shoot belongs to the
                      first that selects it, or else to a last one.
                    items:
                      description: Wave is a set of shoots that moves before the next.
                      properties:
                        approval:
                          description: approval Manual makes the wave wait for `trellis
                            rollout approve`. The default is Automatic.
                          enum:
                          - Automatic
                          - Manual
                          type: string
                        helmTest:
                          description: helmTest counts a shoot of the wave as healthy
                            only once the chart's tests have passed there.
                          type: boolean
                        maxUnavailable:
                          anyOf:
                          - type: integer
                          - type: string
                          description: maxUnavailable is how many of the wave's shoots
                            may be changing at once. A share is rounded down, to no
                            less than one.
                          pattern: ^(100|[1-9][0-9]?)%$
                          x-kubernetes-int-or-string: true
                          x-kubernetes-validations:
                          - message: want a number from 1, or a share from 1% to 100%
                            rule: type(self) == string || self >= 1
                        name:
                          description: name of the wave.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        shootSelector:
                          description: shootSelector selects Shoots by label. Without
                            it, the wave has all that are left.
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
                        soak:
                          description: soak is how long the wave must stay healthy
                            before the next begins.
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                          type: string
                          x-kubernetes-validations:
                          - message: soak is at most 8760h
                            rule: duration(self) <= duration('8760h')
                      required:
                      - name
                      type: object
                    maxItems: 16
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                type: object
              trust:
                default:
                - Operator
                description: |-
                  trust lists the kinds of shoot that may have Crossplane. List Tenant only
                  if those who bring their own cluster may read the pull secrets and values.
                items:
                  description: Trust says who controls a cluster.
                  enum:
                  - Operator
                  - Tenant
                  type: string
                maxItems: 2
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              versions:
                description: versions of Crossplane itself.
                items:
                  description: CoreVersion is one version of Crossplane.
                  properties:
                    availability:
                      default: Offered
                      description: availability is Offered, Deprecated or Withdrawn.
                      enum:
                      - Offered
                      - Deprecated
                      - Withdrawn
                      type: string
                    chart:
                      description: chart says where the chart comes from. With a url,
                        its version defaults to this entry's.
                      properties:
                        caSecretRef:
                          description: caSecretRef names a Secret in the hub's namespace
                            whose key ca.crt holds more authorities to trust.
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
                        digest:
                          description: |-
                            digest is the SHA-256 of the chart archive. Without url, it names a stored
                            chart. With url, any other content is refused.
                          maxLength: 71
                          pattern: ^sha256:[0-9a-f]{64}$
                          type: string
                        registryProtocol:
                          description: registryProtocol is HTTP for an OCI registry
                            without TLS. The default is HTTPS.
                          enum:
                          - HTTPS
                          - HTTP
                          type: string
                        secretRef:
                          description: |-
                            secretRef names a Secret in the hub's namespace with the keys username
                            and password, or .dockerconfigjson.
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
                        url:
                          description: url is oci://HOST/PATH/CHART, https://REPOSITORY/CHART,
                            or the https address of an archive.
                          maxLength: 2048
                          type: string
                          x-kubernetes-validations:
                          - message: want oci://HOST/PATH/CHART or https://REPOSITORY/CHART,
                              with credentials in secretRef and not in the URL
                            rule: self.matches('^(oci|https?)://[^/@]+/.+$')
                        version:
                          description: version is a version or a semantic version
                            range. Without it, the highest is taken.
                          maxLength: 128
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: set url, or digest for a chart that `trellis install`
                          stored
                        rule: has(self.url) || has(self.digest)
                    image:
                      description: image replaces the chart's own.
                      minProperties: 1
                      properties:
                        repository:
                          description: repository, with its registry.
                          maxLength: 255
                          type: string
                        tag:
                          description: tag defaults to the chart's.
                          maxLength: 128
                          type: string
                      type: object
                    pullSecretRefs:
                      description: pullSecretRefs are for the image, and for the packages
                        that Crossplane pulls in as dependencies.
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
                      x-kubernetes-list-map-keys:
                      - name
                      x-kubernetes-list-type: map
                    values:
                      description: values for the chart. ${shoot.…} is replaced for
                        each shoot.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    version:
                      description: version, such as 2.1.4. The chart must be of the
                        same minor version.
                      maxLength: 63
                      pattern: ^v?(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})\.(0|[1-9][0-9]{0,3})(-[A-Za-z][-A-Za-z0-9]*(\.(0|[1-9][0-9]*))*)?$
                      type: string
                  required:
                  - chart
                  - version
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - version
                x-kubernetes-list-type: map
            type: object
          status:
            default:
              observedGeneration: 0
            description: ProviderConfigStatus says what is wrong with the catalogue,
              and what of it is in use.
            properties:
              awaitingApproval:
                description: awaitingApproval is EDITION/WAVE while a wave waits for
                  that in the annotation install.trellis.dev/approve-waves.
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
              instances:
                description: instances counts the shoots for which Crossplane is ordered.
                format: int32
                type: integer
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              outdatedInstances:
                description: outdatedInstances counts those that an edit of the catalogue
                  has yet to reach.
                format: int32
                type: integer
              problems:
                description: problems name the entries that cannot be installed. The
                  others are served all the same.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              readyInstances:
                description: readyInstances counts those that run what was ordered.
                format: int32
                type: integer
              usage:
                description: usage counts the instances of each version that has any.
                items:
                  description: Usage counts the instances of a version.
                  properties:
                    availability:
                      description: availability is Withdrawn also for a version that
                        the catalogue no longer lists.
                      enum:
                      - Offered
                      - Deprecated
                      - Withdrawn
                      type: string
                    instances:
                      description: instances that have been given it.
                      format: int32
                      type: integer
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
                  - availability
                  - instances
                  - kind
                  - name
                  - version
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the one ProviderConfig is called default
          rule: self.metadata.name == 'default'
    served: true
    storage: true
    subresources:
      status: {}
