---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: deployments.bosh.trellis.dev
spec:
  group: bosh.trellis.dev
  names:
    categories:
    - bosh
    - trellis
    - trellis-tenant
    kind: Deployment
    listKind: DeploymentList
    plural: deployments
    shortNames:
    - bdeploy
    singular: deployment
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.replicas
      name: Replicas
      type: integer
    - jsonPath: .status.task.id
      name: Task
      type: integer
    - jsonPath: .status.task.stage
      name: Stage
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
        description: Deployment is a BOSH deployment with one instance group.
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
            description: DeploymentSpec describes a group of equal VMs.
            properties:
              azs:
                description: azs names the AZs over which they are spread.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-type: set
              baseImage:
                description: baseImage names their BaseImage.
                maxLength: 253
                minLength: 1
                type: string
              containers:
                description: containers are the jobs on each VM.
                items:
                  description: Container is a job on each VM.
                  properties:
                    exportedConfiguration:
                      additionalProperties:
                        description: Export names a link that a job provides.
                        properties:
                          exported:
                            description: exported lets other Deployments of this namespace
                              import it.
                            type: boolean
                          internalLink:
                            description: internalLink is the link's name in the job's
                              spec.
                            maxLength: 128
                            minLength: 1
                            pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.+]*$
                            type: string
                        required:
                        - internalLink
                        type: object
                      description: exportedConfiguration holds the links that the
                        job provides, by the names that they get.
                      maxProperties: 32
                      type: object
                    importedConfiguration:
                      additionalProperties:
                        description: Import says where a link that a job consumes
                          comes from.
                        properties:
                          importedFrom:
                            description: importedFrom names another Deployment of
                              this namespace. Without it, the link is one of this
                              Deployment.
                            maxLength: 253
                            minLength: 1
                            type: string
                          internalLink:
                            description: internalLink is the link's name in the job's
                              spec.
                            maxLength: 128
                            minLength: 1
                            pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.+]*$
                            type: string
                        required:
                        - internalLink
                        type: object
                      description: importedConfiguration holds the links that the
                        job consumes, by the names that their providers give them.
                      maxProperties: 32
                      type: object
                    resources:
                      description: resources of the job.
                      properties:
                        cpu:
                          description: cpu is a number of cores.
                          format: int32
                          maximum: 1024
                          minimum: 0
                          type: integer
                        ephemeralDiskSize:
                          description: ephemeralDiskSize is the space that it needs
                            on the disk that goes with the VM, in MB.
                          format: int32
                          minimum: 0
                          type: integer
                        persistentDiskSize:
                          description: persistentDiskSize is the space that it needs
                            on the disk that outlives the VM, in MB.
                          format: int32
                          minimum: 0
                          type: integer
                        ram:
                          description: ram is the memory that the job needs, in MB.
                          format: int32
                          minimum: 0
                          type: integer
                      type: object
                    role:
                      description: role names a Role of this namespace.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - role
                  type: object
                maxItems: 32
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - role
                x-kubernetes-list-type: map
              extensions:
                description: extensions names the Extensions, in this namespace, that
                  each VM gets.
                items:
                  maxLength: 253
                  minLength: 1
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: set
              network:
                description: network names their Network.
                maxLength: 253
                minLength: 1
                type: string
              replicas:
                description: replicas is the number of VMs.
                format: int32
                maximum: 1000
                minimum: 0
                type: integer
              staticIPs:
                description: staticIPs gives each VM one of the network's static addresses.
                items:
                  maxLength: 45
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: set
              updateStrategy:
                description: updateStrategy says how a change reaches the VMs.
                properties:
                  canaries:
                    description: canaries is the number of instances that are updated
                      first.
                    format: int32
                    maximum: 1000
                    minimum: 0
                    type: integer
                  maxReadySeconds:
                    description: maxReadySeconds is how long it keeps looking. The
                      default is minReadySeconds, or 300 if that is not set either.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                  maxUnavailablePercent:
                    description: maxUnavailablePercent is the same, as a share of
                      replicas.
                    format: int32
                    maximum: 100
                    minimum: 1
                    type: integer
                  maxUnavailableReplicas:
                    description: maxUnavailableReplicas is the number that are updated
                      at once. The default is 1.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  minReadySeconds:
                    description: minReadySeconds is how long the Director waits before
                      it looks at an instance's jobs. The default is 5.
                    format: int32
                    maximum: 86400
                    minimum: 1
                    type: integer
                  type:
                    description: type says how a VM is replaced. The default is delete-create.
                    enum:
                    - delete-create
                    - create-swap-delete
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set maxUnavailableReplicas or maxUnavailablePercent, not
                    both
                  rule: '!has(self.maxUnavailableReplicas) || !has(self.maxUnavailablePercent)'
                - message: minReadySeconds is more than maxReadySeconds
                  rule: '!has(self.minReadySeconds) || !has(self.maxReadySeconds)
                    || self.minReadySeconds <= self.maxReadySeconds'
              variables:
                description: variables are generated credentials.
                items:
                  description: Variable is a credential that the Director's config
                    server generates and keeps.
                  properties:
                    name:
                      description: name by which properties use it.
                      maxLength: 128
                      minLength: 1
                      pattern: ^[A-Za-z0-9_][-A-Za-z0-9_]*$
                      type: string
                    options:
                      description: options of a certificate.
                      properties:
                        alternativeNames:
                          description: alternativeNames are host names and addresses.
                          items:
                            maxLength: 253
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: atomic
                        ca:
                          description: ca names the earlier variable that signs it.
                          maxLength: 128
                          minLength: 1
                          pattern: ^[A-Za-z0-9_][-A-Za-z0-9_]*$
                          type: string
                        commonName:
                          description: commonName of its subject.
                          maxLength: 64
                          type: string
                        extendedKeyUsage:
                          description: extendedKeyUsage says what it is for.
                          items:
                            enum:
                            - client_auth
                            - server_auth
                            type: string
                          maxItems: 2
                          type: array
                          x-kubernetes-list-type: atomic
                        isCA:
                          description: isCA makes it a CA.
                          type: boolean
                      type: object
                    type:
                      description: type of the credential.
                      enum:
                      - password
                      - certificate
                      - rsa
                      - ssh
                      type: string
                  required:
                  - name
                  - type
                  type: object
                  x-kubernetes-validations:
                  - message: a certificate needs options, and no other type has any
                    rule: has(self.options) == (self.type == 'certificate')
                maxItems: 128
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - azs
            - baseImage
            - containers
            - network
            - replicas
            type: object
          status:
            default:
              observedGeneration: 0
            description: DeploymentStatus says what runs.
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
              deploymentName:
                description: deploymentName is the name on the Director.
                maxLength: 63
                type: string
              instances:
                description: instances are those that the Director lists.
                items:
                  description: Instance is one VM of a deployment.
                  properties:
                    az:
                      description: az names its AZ.
                      type: string
                    id:
                      description: id of the instance.
                      type: string
                    ips:
                      description: ips are its addresses.
                      items:
                        type: string
                      maxItems: 8
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - id
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              record:
                description: record repeats the annotation, for when that is dropped,
                  or an older one is applied over it.
                properties:
                  action:
                    description: action of the task.
                    type: string
                  at:
                    description: at is when the task was posted or, once it has a
                      result, when that was seen.
                    format: date-time
                    type: string
                  contextID:
                    description: contextID finds the task on the Director.
                    type: string
                  deployedManifestDigest:
                    description: deployedManifestDigest is that of the last deploy
                      that was done.
                    type: string
                  deploymentName:
                    description: deploymentName is the name on the Director.
                    type: string
                  digest:
                    description: digest covers the manifest, its configs, and the
                      manifests that it imports from.
                    type: string
                  error:
                    description: error says why it failed.
                    type: string
                  manifestDigest:
                    description: manifestDigest covers the manifest alone.
                    type: string
                  request:
                    description: request is a digest of the last redeploy annotation
                      that was served.
                    type: string
                  result:
                    description: result is empty until the task has ended.
                    type: string
                  retries:
                    description: retries counts the earlier tasks with the same purpose.
                    format: int32
                    type: integer
                  serial:
                    description: serial rises with each task's beginning and end.
                    format: int64
                    type: integer
                  task:
                    description: task is how it has ended.
                    properties:
                      action:
                        description: action of the task.
                        type: string
                      error:
                        description: error says why it failed.
                        maxLength: 1024
                        type: string
                      id:
                        description: id is what `bosh task` takes.
                        format: int64
                        type: integer
                      stage:
                        description: stage is the latest of a task that runs or has
                          failed.
                        maxLength: 1024
                        type: string
                      state:
                        description: state is queued, processing, cancelling, done,
                          error, cancelled or timeout.
                        maxLength: 32
                        type: string
                    required:
                    - action
                    - id
                    - state
                    type: object
                  uses:
                    description: uses lists, as KIND/NAME, what the manifests since
                      the last one that was done refer to.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - action
                - at
                - contextID
                - deploymentName
                type: object
              task:
                description: task is the last that the hub has posted.
                properties:
                  action:
                    description: action of the task.
                    type: string
                  error:
                    description: error says why it failed.
                    maxLength: 1024
                    type: string
                  id:
                    description: id is what `bosh task` takes.
                    format: int64
                    type: integer
                  stage:
                    description: stage is the latest of a task that runs or has failed.
                    maxLength: 1024
                    type: string
                  state:
                    description: state is queued, processing, cancelling, done, error,
                      cancelled or timeout.
                    maxLength: 32
                    type: string
                required:
                - action
                - id
                - state
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
