---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  labels:
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
  name: baremetalclustertemplates.infrastructure.trellis.dev
spec:
  group: infrastructure.trellis.dev
  names:
    categories:
    - trellis
    - cluster-api
    kind: BareMetalClusterTemplate
    listKind: BareMetalClusterTemplateList
    plural: baremetalclustertemplates
    shortNames:
    - bmclustertpl
    singular: baremetalclustertemplate
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.template.spec.controlPlaneEndpoint.host
      name: Endpoint
      type: string
    - jsonPath: .spec.template.spec.controlPlaneEndpoint.port
      name: Port
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: BareMetalClusterTemplate is what Cluster API makes BareMetalClusters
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
            description: BareMetalClusterTemplateSpec holds what each copy starts
              with.
            properties:
              template:
                description: template for a ClusterClass.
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
                      controlPlaneEndpoint:
                        description: controlPlaneEndpoint leads to the API servers,
                          through a load balancer or a virtual address of your own.
                        properties:
                          host:
                            description: host is a DNS name or an IP address.
                            maxLength: 253
                            minLength: 1
                            type: string
                          port:
                            description: port is a TCP port.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                        required:
                        - host
                        - port
                        type: object
                      failureDomains:
                        description: failureDomains are the values of the hosts' label
                          infrastructure.cluster.x-k8s.io/failure-domain.
                        items:
                          description: FailureDomain is a set of hosts that can fail
                            together, such as a rack.
                          properties:
                            controlPlane:
                              description: controlPlane lets control plane machines
                                go there.
                              type: boolean
                            name:
                              description: name is a label value.
                              maxLength: 63
                              pattern: ^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$
                              type: string
                          required:
                          - name
                          type: object
                        maxItems: 100
                        type: array
                        x-kubernetes-list-map-keys:
                        - name
                        x-kubernetes-list-type: map
                    type: object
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
