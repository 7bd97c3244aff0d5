---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: controllerinstallations.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: ControllerInstallation
    listKind: ControllerInstallationList
    plural: controllerinstallations
    shortNames:
    - ctrlinst
    singular: controllerinstallation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.shootRef.name
      name: Shoot
      type: string
    - jsonPath: .spec.source.name
      name: Source
      type: string
    - jsonPath: .status.wanted.version
      name: Wanted
      type: string
    - jsonPath: .status.running.version
      name: Running
      type: string
    - jsonPath: .spec.release.name
      name: Release
      priority: 1
      type: string
    - jsonPath: .spec.release.namespace
      name: Release-Namespace
      priority: 1
      type: string
    - jsonPath: .spec.revisionRef.name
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
        description: ControllerInstallation is one Helm release on one shoot. The
          hub writes it.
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
            description: ControllerInstallationSpec is one release slot on one shoot.
            properties:
              chartDigest:
                description: chartDigest names the revision's chart for this shoot,
                  if an override has given it another.
                maxLength: 71
                type: string
              deletionPolicy:
                description: |-
                  deletionPolicy says whether deleting this object removes the release (Uninstall) or leaves
                  it running (Orphan). The hub sets it just before it deletes the object, so a deletion
                  by hand removes nothing. While the Shoot is being deleted, its policy decides unless this is Orphan.
                enum:
                - Orphan
                - Uninstall
                type: string
              dependsOn:
                description: dependsOn names the registrations whose installations
                  on this shoot outlast this one.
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
                x-kubernetes-list-type: atomic
              extensionType:
                description: extensionType selects the entry of the Shoot's extensions
                  that ${extension.…} reads.
                maxLength: 63
                type: string
              inputsDigest:
                description: |-
                  inputsDigest covers the shoot fields and referenced content that the values
                  use. The chart is rendered only while the live inputs match it.
                maxLength: 63
                type: string
              move:
                description: move is the rollout's record of how revisionRef and inputsDigest
                  were last set.
                properties:
                  at:
                    description: at is when it was made.
                    format: date-time
                    type: string
                  helmTest:
                    description: helmTest means that the release is ready only once
                      the chart's tests have passed.
                    type: boolean
                  interim:
                    description: interim means that revisionRef is a minor version
                      on the way to the run's.
                    type: boolean
                  previous:
                    description: previous names the last revision that was healthy
                      here before revisionRef, which is where a rollback goes.
                    maxLength: 253
                    type: string
                  rollback:
                    description: rollback means that the shoot came back to revisionRef,
                      and keeps the newer CRDs that it has.
                    type: boolean
                  run:
                    description: run is the number of the run that made it.
                    format: int32
                    type: integer
                  sequential:
                    description: sequential makes the installer refuse an upgrade
                      that skips a minor version.
                    type: boolean
                  wasUnhealthy:
                    description: wasUnhealthy means that the release was failing already,
                      so that a failure now is not the rollout's.
                    type: boolean
                required:
                - at
                - run
                type: object
              pin:
                description: pin repeats the Shoot's, once the rollout has seen it.
                properties:
                  reason:
                    description: reason is for whoever finds the pin.
                    maxLength: 1024
                    type: string
                  revision:
                    description: revision names the DeploymentRevision.
                    maxLength: 253
                    type: string
                  until:
                    description: until is when the pin ends by itself.
                    format: date-time
                    type: string
                required:
                - revision
                type: object
              reasons:
                description: reasons say why a registration's installation exists.
                  Without any, it is on its way out.
                items:
                  description: Reason is one reason for an installation.
                  properties:
                    cause:
                      description: cause is the kind of reason.
                      enum:
                      - Always
                      - Demanded
                      - AutoEnabled
                      - Dependency
                      type: string
                    dependent:
                      description: dependent is the other registration, for Dependency.
                      maxLength: 253
                      type: string
                    resource:
                      description: resource is the pair, for Demanded and AutoEnabled.
                      properties:
                        kind:
                          description: kind is Extension, BackupBucket, BackupEntry,
                            Infrastructure or Network.
                          maxLength: 63
                          minLength: 1
                          type: string
                        type:
                          description: type, such as dns.
                          maxLength: 63
                          minLength: 1
                          type: string
                      required:
                      - kind
                      - type
                      type: object
                  required:
                  - cause
                  type: object
                maxItems: 128
                type: array
                x-kubernetes-list-type: atomic
              release:
                description: release names the Helm release.
                properties:
                  name:
                    description: name of the release.
                    maxLength: 53
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                  namespace:
                    description: namespace of the release.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                required:
                - name
                - namespace
                type: object
                x-kubernetes-validations:
                - message: release cannot change
                  rule: self == oldSelf
              removal:
                description: removal is set while an edit has made the release unwanted.
                  It keeps running until that is approved.
                properties:
                  because:
                    description: because names the edit.
                    maxLength: 1024
                    type: string
                  since:
                    description: since is when the hold began.
                    format: date-time
                    type: string
                  token:
                    description: token approves this hold and no later one, as the
                      value of the annotation install.trellis.dev/approve-removal.
                    maxLength: 63
                    type: string
                required:
                - because
                - since
                - token
                type: object
              revisionRef:
                description: revisionRef names the DeploymentRevision to run. Nothing
                  is installed without it.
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
              serves:
                description: serves are the pairs that the installed controller looks
                  after on this shoot.
                items:
                  description: Duty is a pair that an installed controller serves.
                  properties:
                    kind:
                      description: kind is Extension, BackupBucket, BackupEntry, Infrastructure
                        or Network.
                      maxLength: 63
                      minLength: 1
                      type: string
                    primary:
                      description: primary is true if this controller does the work
                        for the pair.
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
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              shootRef:
                description: shootRef names a Shoot in this namespace.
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
                - message: shootRef cannot change
                  rule: self == oldSelf
              source:
                description: source is the object that wants this release.
                properties:
                  kind:
                    description: kind of the object.
                    maxLength: 63
                    minLength: 1
                    type: string
                  name:
                    description: name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - kind
                - name
                type: object
            required:
            - release
            - shootRef
            - source
            type: object
          status:
            default:
              observedGeneration: 0
            description: ControllerInstallationStatus compares what is wanted with
              what runs.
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
              hold:
                description: hold is the one in force that ends last.
                properties:
                  manager:
                    description: manager is the field manager that has annotated the
                      object. The shoot's audit log has the person.
                    maxLength: 128
                    type: string
                  object:
                    description: object is the one in the shoot that has the annotation.
                      A hold on the Shoot has none.
                    maxLength: 1024
                    type: string
                  reason:
                    description: reason is for whoever finds the hold.
                    maxLength: 1024
                    type: string
                  until:
                    description: until is when it ends.
                    format: date-time
                    type: string
                required:
                - until
                type: object
              lastHealthy:
                description: lastHealthy is the latest assignment that has been ready.
                properties:
                  chartDigest:
                    description: chartDigest is as in the spec.
                    maxLength: 71
                    type: string
                  inputsDigest:
                    description: inputsDigest is as in the spec.
                    maxLength: 63
                    type: string
                  revision:
                    description: revision names the DeploymentRevision.
                    maxLength: 253
                    type: string
                  since:
                    description: since is when it was first ready.
                    format: date-time
                    type: string
                required:
                - inputsDigest
                - revision
                - since
                type: object
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              running:
                description: running is the release that was last deployed.
                properties:
                  helmRevision:
                    description: helmRevision is the number that `helm history` shows.
                    format: int32
                    type: integer
                  name:
                    description: name of the chart.
                    maxLength: 253
                    type: string
                  version:
                    description: version of the chart.
                    maxLength: 253
                    type: string
                required:
                - helmRevision
                - name
                - version
                type: object
              wanted:
                description: wanted is the chart of spec.revisionRef.
                properties:
                  digest:
                    description: digest is the SHA-256 of the archive.
                    maxLength: 71
                    type: string
                  name:
                    description: name is the chart's, from its Chart.yaml.
                    maxLength: 253
                    type: string
                  version:
                    description: version is the chart's, from its Chart.yaml.
                    maxLength: 253
                    type: string
                required:
                - name
                - version
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
