---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: backupbuckets.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: BackupBucket
    listKind: BackupBucketList
    plural: backupbuckets
    shortNames:
    - bucket
    - bkbucket
    singular: backupbucket
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.shootRef.name
      name: Shoot
      type: string
    - jsonPath: .spec.provider.type
      name: Type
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
        description: BackupBucket is a bucket in object storage, which a controller
          in a shoot looks after.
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
            description: BackupBucketSpec describes a bucket.
            properties:
              bucketName:
                description: bucketName is the bucket's name at the provider. It defaults
                  to this object's name.
                maxLength: 253
                minLength: 1
                type: string
              credentialsRef:
                description: credentialsRef names a Secret in this namespace, which
                  is copied to the shoot.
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
              deletionGracePeriod:
                description: |-
                  deletionGracePeriod is how long a deletion waits before it begins. Until
                  then, this field and deletionPolicy can still be changed.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: deletionGracePeriod is at most 8760h
                  rule: duration(self) <= duration('8760h')
              deletionPolicy:
                default: Retain
                description: deletionPolicy says whether deleting this object keeps
                  the data (Retain) or destroys it (Delete).
                enum:
                - Retain
                - Delete
                type: string
              provider:
                description: provider says where the bucket is.
                properties:
                  region:
                    description: region of the bucket.
                    maxLength: 63
                    type: string
                  type:
                    description: type, such as s3.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - type
                type: object
                x-kubernetes-validations:
                - message: provider cannot change
                  rule: self == oldSelf
              providerConfig:
                description: providerConfig is any JSON that the provider's controller
                  understands.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              shootRef:
                description: shootRef names the Shoot in this namespace whose controller
                  does the work.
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
            required:
            - provider
            - shootRef
            type: object
            x-kubernetes-validations:
            - message: bucketName cannot change
              rule: has(self.bucketName) == has(oldSelf.bucketName) && (!has(self.bucketName)
                || self.bucketName == oldSelf.bucketName)
          status:
            default:
              observedGeneration: 0
            description: BackupStatus is the result of the shoot's controller.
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
              generatedSecretRef:
                description: generatedSecretRef names a copy, in this namespace, of
                  the Secret that the controller has made.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              providerStatus:
                description: providerStatus is whatever the controller reports.
                type: object
                x-kubernetes-preserve-unknown-fields: true
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
