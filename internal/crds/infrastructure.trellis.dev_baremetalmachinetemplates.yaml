---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
  name: baremetalmachinetemplates.infrastructure.trellis.dev
spec:
  group: infrastructure.trellis.dev
  names:
    categories:
    - trellis
    - cluster-api
    kind: BareMetalMachineTemplate
    listKind: BareMetalMachineTemplateList
    plural: baremetalmachinetemplates
    shortNames:
    - bmmachinetpl
    singular: baremetalmachinetemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.image.url
      name: Image
      type: string
    - jsonPath: .spec.template.spec.hostNamespace
      name: Host-Namespace
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: BareMetalMachineTemplate is what Cluster API makes BareMetalMachines
          from.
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
            description: BareMetalMachineTemplateSpec holds what each copy starts
              with.
            properties:
              template:
                description: 'template for new machines. An edit rolls none: to roll
                  them, refer to another template.'
                properties:
                  metadata:
                    description: metadata goes to each copy.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: annotations of each copy.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: labels of each copy.
                        type: object
                    type: object
                  spec:
                    description: spec of each copy.
                    properties:
                      host:
                        description: host is the one chosen. The hub writes it.
                        properties:
                          claimedAt:
                            description: claimedAt is set once the host names the
                              machine as its consumer. Until then the choice is only
                              an intent.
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
                        description: hostSelector selects among them. Without it,
                          any will do.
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
                      image:
                        description: image is written to the host once. A later change
                          re-images nothing.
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
                          rule: has(self.checksum) || has(self.format) && self.format
                            == 'live-iso' || self.url.startsWith('oci://')
                      providerID:
                        description: providerID is also the Node's. The hub writes
                          it.
                        maxLength: 512
                        minLength: 1
                        type: string
                    required:
                    - image
                    type: object
                    x-kubernetes-validations:
                    - message: the hub writes host and providerID, for each machine
                      rule: '!has(self.host) && !has(self.providerID)'
                    - message: providerID cannot change
                      rule: '!has(oldSelf.providerID) || has(self.providerID) && self.providerID
                        == oldSelf.providerID'
                    - message: 'a host that is claimed cannot change: delete the Machine'
                      rule: '!has(oldSelf.host) || !has(oldSelf.host.claimedAt) ||
                        has(self.host) && self.host == oldSelf.host'
                required:
                - spec
                type: object
            required:
            - template
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
