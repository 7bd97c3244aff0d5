---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: controllerregistrations.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: ControllerRegistration
    listKind: ControllerRegistrationList
    plural: controllerregistrations
    shortNames:
    - ctrlreg
    singular: controllerregistration
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.shoots.wanted
      name: Shoots
      type: integer
    - jsonPath: .status.shoots.ready
      name: Up-to-date
      type: integer
    - jsonPath: .status.shoots.failed
      name: Failed
      type: integer
    - jsonPath: .status.rollout.phase
      name: Rollout
      type: string
    - jsonPath: .status.revisionRef.name
      name: Revision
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
        description: ControllerRegistration puts a ControllerDeployment on a set of
          shoots.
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
            description: ControllerRegistrationSpec says which shoots get a deployment.
            properties:
              dependsOn:
                description: |-
                  dependsOn names registrations that come along to each shoot that gets this one.
                  They are ready there before it is installed, and stay until it is gone.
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
              deployment:
                description: deployment says what is installed, and where.
                properties:
                  deploymentRef:
                    description: deploymentRef names the ControllerDeployment.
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
                  policy:
                    default: OnDemand
                    description: policy is OnDemand for the selected shoots that need
                      one of the resources, or Always for all of them.
                    enum:
                    - OnDemand
                    - Always
                    type: string
                  shootSelector:
                    description: shootSelector selects Shoots by label, in all namespaces.
                      Without it, all are selected.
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
                  trust:
                    default:
                    - Operator
                    description: |-
                      trust lists the kinds of shoot that may be reached. List Tenant only if
                      tenants may read everything in the release.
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
                required:
                - deploymentRef
                type: object
              removal:
                description: removal says what becomes of releases that an edit makes
                  unwanted. By default they keep running until their removal is approved.
                properties:
                  budgetPerHour:
                    description: budgetPerHour is how many releases may be removed
                      in an hour without approval. An edit that is over it removes
                      none.
                    format: int32
                    maximum: 1000
                    minimum: 0
                    type: integer
                  policy:
                    description: policy is Uninstall (the default) or Orphan.
                    enum:
                    - Uninstall
                    - Orphan
                    type: string
                type: object
              resources:
                description: resources are the kind and type pairs that the installed
                  controller serves.
                items:
                  description: ServedResource is a pair that a registration's controller
                    serves.
                  properties:
                    autoEnable:
                      description: autoEnable gives an Extension to every selected
                        shoot that does not disable it.
                      type: boolean
                    kind:
                      description: kind is Extension, BackupBucket, BackupEntry, Infrastructure
                        or Network.
                      maxLength: 63
                      minLength: 1
                      type: string
                    primary:
                      default: true
                      description: |-
                        primary is true for the one controller that does the work for this pair, and
                        false for any number that only look on.
                      type: boolean
                    type:
                      description: type, such as dns.
                      maxLength: 63
                      minLength: 1
                      type: string
                  required:
                  - kind
                  - type
                  type: object
                  x-kubernetes-validations:
                  - message: autoEnable is for the kind Extension
                    rule: '!has(self.autoEnable) || !self.autoEnable || self.kind
                      == ''Extension'''
                  - message: the type of an Extension is a DNS label
                    rule: self.kind != 'Extension' || self.type.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                maxItems: 64
                type: array
                x-kubernetes-list-map-keys:
                - kind
                - type
                x-kubernetes-list-type: map
              rollout:
                description: rollout says how a change reaches the shoots. By default
                  it takes one, then 25% at a time, and is rolled back at the first
                  failure.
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
            required:
            - deployment
            type: object
          status:
            default:
              observedGeneration: 0
            description: ControllerRegistrationStatus sums up the fleet. Its size
              does not grow with it.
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
              failures:
                description: failures are the first few failed shoots, by name.
                items:
                  description: ShootFailure says why one shoot does not have a release.
                  properties:
                    message:
                      description: message names the cause.
                      maxLength: 2048
                      type: string
                    reason:
                      description: reason, as in a condition.
                      maxLength: 1024
                      type: string
                    shoot:
                      description: shoot names the Shoot, as namespace/name.
                      maxLength: 127
                      type: string
                  required:
                  - message
                  - reason
                  - shoot
                  type: object
                maxItems: 5
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              removals:
                description: removals wait for approval.
                properties:
                  count:
                    description: count of the releases.
                    format: int32
                    type: integer
                  token:
                    description: token approves exactly this set, as the value of
                      the annotation install.trellis.dev/approve-removal.
                    maxLength: 63
                    type: string
                required:
                - count
                - token
                type: object
              revisionRef:
                description: revisionRef names the DeploymentRevision that the counts
                  refer to.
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
              rollout:
                description: rollout is where the latest run stands.
                properties:
                  awaitingApproval:
                    description: awaitingApproval names the wave that waits for `trellis
                      rollout approve`.
                    maxLength: 63
                    type: string
                  phase:
                    description: phase of the run.
                    enum:
                    - Progressing
                    - Complete
                    - Superseded
                    - Halted
                    - RolledBack
                    - Undone
                    type: string
                  run:
                    description: run is its number, as in the Rollout of the same
                      name.
                    format: int32
                    type: integer
                  waves:
                    description: waves are in order.
                    items:
                      description: WaveProgress counts one wave's shoots. Those in
                        no other count are yet to move.
                      properties:
                        away:
                          description: away shoots are unreachable, paused or held,
                            and catch up later.
                          format: int32
                          type: integer
                        failed:
                          description: failed shoots need help.
                          format: int32
                          type: integer
                        healthy:
                          description: healthy shoots run what they should.
                          format: int32
                          type: integer
                        moving:
                          description: moving shoots are changing.
                          format: int32
                          type: integer
                        name:
                          description: name of the wave.
                          maxLength: 63
                          type: string
                        passed:
                          description: passed is true once the next wave may begin.
                          type: boolean
                        pinned:
                          description: pinned shoots stay on another revision.
                          format: int32
                          type: integer
                        shoots:
                          description: shoots is the size of the wave.
                          format: int32
                          type: integer
                      required:
                      - away
                      - failed
                      - healthy
                      - moving
                      - name
                      - passed
                      - shoots
                      type: object
                    maxItems: 17
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - phase
                - run
                type: object
              shoots:
                description: shoots counts the shoots by state.
                properties:
                  failed:
                    description: failed shoots need help.
                    format: int32
                    type: integer
                  pinned:
                    description: pinned shoots stay on another revision.
                    format: int32
                    type: integer
                  progressing:
                    description: progressing shoots are on their way, or cannot be
                      reached.
                    format: int32
                    type: integer
                  readOnly:
                    description: readOnly shoots get nothing until they are managed.
                    format: int32
                    type: integer
                  ready:
                    description: ready shoots run the current revision, and it is
                      healthy.
                    format: int32
                    type: integer
                  removing:
                    description: removing shoots still have a release that is no longer
                      wanted.
                    format: int32
                    type: integer
                  wanted:
                    description: wanted is the number of shoots that should have the
                      release.
                    format: int32
                    type: integer
                type: object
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
