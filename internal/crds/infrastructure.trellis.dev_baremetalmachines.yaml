---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
  name: baremetalmachines.infrastructure.trellis.dev
spec:
  group: infrastructure.trellis.dev
  names:
    categories:
    - trellis
    - cluster-api
    kind: BareMetalMachine
    listKind: BareMetalMachineList
    plural: baremetalmachines
    shortNames:
    - bmmachine
    singular: baremetalmachine
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
      name: Cluster
      type: string
    - jsonPath: .spec.host.name
      name: Host
      type: string
    - jsonPath: .status.hostState
      name: State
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
        description: BareMetalMachine is a Cluster API Machine's host.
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
            description: |-
              BareMetalMachineSpec says which hosts will do, and what they run. It also records the host,
              because status is lost when a cluster is moved or restored.
            properties:
              host:
                description: host is the one chosen. The hub writes it.
                properties:
                  claimedAt:
                    description: claimedAt is set once the host names the machine
                      as its consumer. Until then the choice is only an intent.
                    format: date-time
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
              hostNamespace:
                description: |-
                  hostNamespace holds the BareMetalHosts, and is the machine's own by default. Another one must
                  offer them with the annotation trellis.dev/hosts-for.
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                type: string
              hostSelector:
                description: hostSelector selects among them. Without it, any will
                  do.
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
              image:
                description: image is written to the host once. A later change re-images
                  nothing.
                properties:
                  checksum:
                    description: checksum, or the URL of a file that has it.
                    maxLength: 2048
                    minLength: 1
                    type: string
                  checksumType:
                    default: auto
                    description: checksumType is its algorithm.
                    enum:
                    - auto
                    - md5
                    - sha256
                    - sha512
                    type: string
                  format:
                    description: format of the image.
                    enum:
                    - raw
                    - qcow2
                    - vdi
                    - vmdk
                    - live-iso
                    type: string
                  url:
                    description: url from which the host downloads it.
                    maxLength: 2048
                    minLength: 1
                    type: string
                required:
                - url
                type: object
                x-kubernetes-validations:
                - message: the image needs a checksum
                  rule: has(self.checksum) || has(self.format) && self.format == 'live-iso'
                    || self.url.startsWith('oci://')
              providerID:
                description: providerID is also the Node's. The hub writes it.
                maxLength: 512
                minLength: 1
                type: string
            required:
            - image
            type: object
            x-kubernetes-validations:
            - message: hostNamespace cannot change
              rule: has(self.hostNamespace) == has(oldSelf.hostNamespace) && (!has(self.hostNamespace)
                || self.hostNamespace == oldSelf.hostNamespace)
            - message: providerID cannot change
              rule: '!has(oldSelf.providerID) || has(self.providerID) && self.providerID
                == oldSelf.providerID'
            - message: 'a host that is claimed cannot change: delete the Machine'
              rule: '!has(oldSelf.host) || !has(oldSelf.host.claimedAt) || has(self.host)
                && self.host == oldSelf.host'
          status:
            default:
              observedGeneration: 0
            description: BareMetalMachineStatus mirrors the host.
            properties:
              addresses:
                description: addresses of the host.
                items:
                  description: Address is one of a host's.
                  properties:
                    address:
                      description: address is an IP address or a host name, as type
                        says.
                      maxLength: 256
                      type: string
                    type:
                      description: type of the address.
                      enum:
                      - Hostname
                      - InternalIP
                      - InternalDNS
                      type: string
                  required:
                  - address
                  - type
                  type: object
                maxItems: 32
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
              failureDomain:
                description: failureDomain of the host.
                maxLength: 63
                type: string
              hostState:
                description: hostState is the host's provisioning state.
                maxLength: 63
                type: string
              initialization:
                description: initialization says whether the host has come up as a
                  Node.
                properties:
                  provisioned:
                    description: provisioned stays true once it has been.
                    type: boolean
                type: object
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
