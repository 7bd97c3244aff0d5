---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: roles.bosh.trellis.dev
spec:
  group: bosh.trellis.dev
  names:
    categories:
    - bosh
    - trellis
    - trellis-tenant
    kind: Role
    listKind: RoleList
    plural: roles
    shortNames:
    - brole
    singular: role
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.source.release
      name: Release
      type: string
    - jsonPath: .spec.source.job
      name: Job
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Role is a job for Deployments to run. It has nothing on the Director,
          and no status.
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
            description: RoleSpec is a job with its settings.
            properties:
              properties:
                description: properties are the job's. They can use a Deployment's
                  variables as ((name)) or ((name.key)).
                type: object
                x-kubernetes-preserve-unknown-fields: true
              source:
                description: source of the job.
                properties:
                  job:
                    description: job is a job of that release.
                    maxLength: 128
                    minLength: 1
                    pattern: ^[A-Za-z0-9_][-A-Za-z0-9_.+]*$
                    type: string
                  release:
                    description: release names a Release of this namespace.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - job
                - release
                type: object
            required:
            - source
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
