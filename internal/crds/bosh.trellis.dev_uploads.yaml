---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: uploads.bosh.trellis.dev
spec:
  group: bosh.trellis.dev
  names:
    categories:
    - trellis
    kind: Upload
    listKind: UploadList
    plural: uploads
    shortNames:
    - bupload
    singular: upload
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.director
      name: Director
      type: string
    - jsonPath: .spec.kind
      name: Kind
      type: string
    - jsonPath: .spec.name
      name: Archive
      type: string
    - jsonPath: .spec.version
      name: Version
      type: string
    - jsonPath: .spec.present
      name: Present
      type: boolean
    - jsonPath: .spec.uploadedByHub
      name: ByHub
      type: boolean
    - jsonPath: .spec.task.id
      name: Task
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Upload is the hub's record of one release or stemcell on one
          Director, and of who claims it.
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
            description: UploadSpec is written by the hub.
            properties:
              claims:
                description: claims in the order in which they came.
                items:
                  description: UploadClaim is a tenant's Release or BaseImage.
                  properties:
                    failure:
                      description: failure of the last upload from that URL.
                      properties:
                        count:
                          description: count is the number of failures in a row.
                          format: int32
                          type: integer
                        message:
                          description: message names the cause.
                          type: string
                        reason:
                          description: reason as in a condition.
                          type: string
                        retryAt:
                          description: retryAt is absent if another try would fail
                            too.
                          format: date-time
                          type: string
                      required:
                      - count
                      - message
                      - reason
                      type: object
                    name:
                      description: name of the object.
                      type: string
                    namespace:
                      description: namespace on the onboarding cluster.
                      type: string
                    sha1:
                      description: sha1 of its archive.
                      type: string
                    url:
                      description: url of its archive.
                      type: string
                  required:
                  - name
                  - namespace
                  - sha1
                  - url
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              director:
                description: director names a Director.
                type: string
              fingerprint:
                description: fingerprint is the Director's commit hash or image id,
                  by which a replacement shows.
                type: string
              kind:
                description: kind of the archive.
                enum:
                - Release
                - Stemcell
                type: string
              name:
                description: name inside the archive.
                type: string
              partial:
                description: partial is true if what it has is from an upload of the
                  hub's that failed midway.
                type: boolean
              present:
                description: present is true while the Director has it.
                type: boolean
              sha1:
                description: sha1 is the checksum that claims must have.
                type: string
              task:
                description: task is the one that has not ended.
                properties:
                  action:
                    description: action of the task.
                    type: string
                  afterID:
                    description: afterID is the highest task id from before then.
                    format: int64
                    type: integer
                  before:
                    description: before holds short digests of what the Director had
                      before an upload.
                    type: string
                  id:
                    description: id is absent until the Director has told it.
                    format: int64
                    type: integer
                  postedAt:
                    description: postedAt is when it was posted.
                    format: date-time
                    type: string
                  queuedSince:
                    description: queuedSince is set once it has been queued for too
                      long.
                    format: date-time
                    type: string
                  sha1:
                    description: sha1 of an upload.
                    type: string
                  url:
                    description: url of an upload.
                    type: string
                required:
                - action
                - afterID
                - postedAt
                type: object
              undeleted:
                description: undeleted says why it is still there without a claim.
                properties:
                  count:
                    description: count is the number of failures in a row.
                    format: int32
                    type: integer
                  message:
                    description: message names the cause.
                    type: string
                  reason:
                    description: reason as in a condition.
                    type: string
                  retryAt:
                    description: retryAt is absent if another try would fail too.
                    format: date-time
                    type: string
                required:
                - count
                - message
                - reason
                type: object
              uploadedByHub:
                description: uploadedByHub is true if the hub has put it there, and
                  so may delete it.
                type: boolean
              verified:
                description: verified is true if an upload has shown that checksum
                  to have this name and version.
                type: boolean
              version:
                description: version inside the archive.
                type: string
            required:
            - director
            - kind
            - name
            - version
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
