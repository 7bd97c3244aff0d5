---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: plans.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: Plan
    listKind: PlanList
    plural: plans
    shortNames:
    - ctrlplan
    singular: plan
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.result.summary.shoots
      name: Shoots
      type: integer
    - jsonPath: .status.result.summary.install
      name: Install
      type: integer
    - jsonPath: .status.result.summary.change
      name: Change
      type: integer
    - jsonPath: .status.result.summary.remove
      name: Remove
      type: integer
    - jsonPath: .status.result.summary.failed
      name: Failed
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
        description: Plan asks what an edit would do. Answering it changes no desired
          state and no shoot.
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
            description: PlanSpec is a proposed edit. Whatever it does not name stays
              as it is.
            properties:
              deployments:
                description: deployments are added, or replace those of the same name.
                items:
                  description: ProposedObject is a ControllerRegistration or ControllerDeployment
                    as it would be.
                  properties:
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    spec:
                      description: |-
                        spec is the whole spec. The hub has it defaulted and validated in a dry run:
                        repeated here, its kind's rules would be over the API server's budget.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - spec
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              registrations:
                description: registrations are added, or replace those of the same
                  name.
                items:
                  description: ProposedObject is a ControllerRegistration or ControllerDeployment
                    as it would be.
                  properties:
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    spec:
                      description: |-
                        spec is the whole spec. The hub has it defaulted and validated in a dry run:
                        repeated here, its kind's rules would be over the API server's budget.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  - spec
                  type: object
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              shootTimeoutSeconds:
                default: 30
                description: shootTimeoutSeconds is how long one shoot may take before
                  it is listed as unknown.
                format: int32
                maximum: 300
                minimum: 1
                type: integer
              shoots:
                description: shoots get other labels.
                items:
                  description: ProposedShoot is an existing Shoot with the labels
                    that it would have.
                  properties:
                    labels:
                      additionalProperties:
                        type: string
                      description: labels replace all that it has.
                      type: object
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: namespace of the Shoot.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                maxItems: 4096
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - name
                x-kubernetes-list-type: map
              ttlSeconds:
                default: 900
                description: ttlSeconds is how long after its creation the hub deletes
                  this Plan.
                format: int32
                maximum: 86400
                minimum: 1
                type: integer
            type: object
          status:
            default:
              observedGeneration: 0
            description: PlanStatus is the hub's answer. Ready means that there is
              one, and Stalled that the proposal is not valid.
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
              result:
                description: result is what the edit would do.
                properties:
                  cut:
                    description: cut says what was left out to bound the size.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  diffs:
                    additionalProperties:
                      type: string
                    description: diffs holds each distinct diff once, by the key that
                      objects name.
                    type: object
                  groups:
                    description: groups hold the shoots with the same change to a
                      release.
                    items:
                      description: PlanGroup is one change to a release, and the shoots
                        that get it.
                      properties:
                        action:
                          description: action is what happens to it.
                          enum:
                          - Install
                          - Adopt
                          - Upgrade
                          - Handover
                          - Remove
                          - Orphan
                          type: string
                        awaitsApproval:
                          description: awaitsApproval means that the release keeps
                            running until its removal is approved.
                          type: boolean
                        count:
                          description: count is the number of shoots.
                          format: int32
                          type: integer
                        from:
                          description: from is the name and version of the chart that
                            runs.
                          type: string
                        message:
                          description: message gives the cause of a verdict other
                            than Planned.
                          type: string
                        notes:
                          description: notes say what else the action waits for.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        objects:
                          description: objects are those that the action touches.
                          items:
                            description: ObjectChange is what would happen to one
                              object.
                            properties:
                              action:
                                description: action is what happens to it.
                                enum:
                                - Create
                                - Update
                                - Delete
                                - Keep
                                - Hook
                                type: string
                              apiVersion:
                                description: apiVersion of the object.
                                type: string
                              diff:
                                description: diff is a key of the result's diffs,
                                  which lack it if it was cut.
                                type: string
                              error:
                                description: error is why the shoot refuses the object.
                                type: string
                              hook:
                                description: hook holds the events at which a hook
                                  runs, with commas between them.
                                type: string
                              kind:
                                description: kind of the object.
                                type: string
                              name:
                                description: name of the object.
                                type: string
                              namespace:
                                description: namespace of the object.
                                type: string
                              random:
                                description: random means that the object has values
                                  that differ each time the chart is rendered.
                                type: boolean
                              unverified:
                                description: unverified says why a dry run cannot
                                  vouch for the diff.
                                type: string
                            required:
                            - action
                            - apiVersion
                            - kind
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        registration:
                          description: registration has the release, or had it.
                          type: string
                        release:
                          description: release names the Helm release, as namespace/name.
                          type: string
                        to:
                          description: to is the name and version of the chart that
                            would run.
                          type: string
                        verdict:
                          description: verdict is Planned, Fails, or Unknown for a
                            shoot that could not be asked.
                          enum:
                          - Planned
                          - Fails
                          - Unknown
                          type: string
                        waves:
                          description: waves split the shoots, in the order of the
                            rollout.
                          items:
                            description: PlanWave is the part of a group that is in
                              one wave.
                            properties:
                              count:
                                description: count is the number of shoots.
                                format: int32
                                type: integer
                              manual:
                                description: manual means that the wave starts only
                                  when it is approved.
                                type: boolean
                              name:
                                description: name of the wave.
                                type: string
                              number:
                                description: number counts from 1. It is 0 for what
                                  no wave paces, such as a removal.
                                format: int32
                                type: integer
                              shoots:
                                description: shoots are namespace/name. There are
                                  fewer than count if the list was cut.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - count
                            - number
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - action
                      - count
                      - registration
                      - release
                      - verdict
                      - waves
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  reminders:
                    description: reminders name the holds and pins on the releases
                      that the edit concerns, whether or not those change.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  summary:
                    description: summary is complete even if something was cut.
                    properties:
                      adopt:
                        description: adopt counts those that are taken over just as
                          they are.
                        format: int32
                        type: integer
                      change:
                        description: change counts those that are upgraded, handed
                          over, or adopted with a change.
                        format: int32
                        type: integer
                      failed:
                        description: failed counts those of all three that would fail.
                        format: int32
                        type: integer
                      install:
                        description: install counts the releases that shoots gain.
                        format: int32
                        type: integer
                      remove:
                        description: remove counts those that are uninstalled or left
                          behind.
                        format: int32
                        type: integer
                      shoots:
                        description: shoots is the number of shoots on which something
                          changes.
                        format: int32
                        type: integer
                      unknown:
                        description: unknown counts those of all three whose shoot
                          could not be asked.
                        format: int32
                        type: integer
                    required:
                    - change
                    - failed
                    - install
                    - remove
                    - shoots
                    - unknown
                    type: object
                required:
                - summary
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
