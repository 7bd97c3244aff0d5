---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: rollouts.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: Rollout
    listKind: RolloutList
    plural: rollouts
    shortNames:
    - ctrlrollout
    singular: rollout
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.runs[-1:].number
      name: Run
      type: integer
    - jsonPath: .spec.runs[-1:].revision
      name: Revision
      type: string
    - jsonPath: .spec.runs[-1:].phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Rollout is the hub's record for the ControllerRegistration of
          the same name. Back it up with the rest.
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
            description: RolloutSpec is a record, not a wish. It is in spec so that
              it survives a restore without status.
            properties:
              approvedRemovals:
                description: approvedRemovals are the tokens of the set that the registration's
                  annotation approved, until all are under way.
                items:
                  maxLength: 63
                  type: string
                maxItems: 20000
                type: array
                x-kubernetes-list-type: atomic
              badRevisions:
                description: badRevisions are not rolled out again without a retry.
                items:
                  maxLength: 253
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              budgetExceededAt:
                description: budgetExceededAt is when an edit was last over the budget.
                  What was held by then needs approval for good.
                format: date-time
                type: string
              budgetSpent:
                description: budgetSpent holds the removals that the budget has approved
                  in the last hour.
                items:
                  description: BudgetEntry is one removal without approval.
                  properties:
                    at:
                      description: at is when the budget allowed it.
                      format: date-time
                      type: string
                    removal:
                      description: removal is its token.
                      maxLength: 63
                      type: string
                  required:
                  - at
                  - removal
                  type: object
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
              runs:
                description: runs are the latest, oldest first.
                items:
                  description: Run is one attempt to bring a revision to the fleet.
                  properties:
                    chart:
                      description: chart of that revision.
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
                    endedAt:
                      description: endedAt is when it last changed phase.
                      format: date-time
                      type: string
                    expedited:
                      description: expedited is the reason for which it skips soak,
                        windows and approvals.
                      maxLength: 1024
                      type: string
                    failure:
                      description: failure is the first of those that ended it.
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
                    number:
                      description: number counts a registration's runs, from 1.
                      format: int32
                      type: integer
                    passedWaves:
                      description: passedWaves names the waves that are behind it.
                      items:
                        maxLength: 63
                        type: string
                      maxItems: 17
                      type: array
                      x-kubernetes-list-type: atomic
                    phase:
                      description: phase is how far it has come.
                      enum:
                      - Progressing
                      - Complete
                      - Superseded
                      - Halted
                      - RolledBack
                      - Undone
                      type: string
                    resourcesDigest:
                      description: resourcesDigest covers the referenced content that
                        the values read.
                      maxLength: 63
                      type: string
                    revision:
                      description: revision names the DeploymentRevision.
                      maxLength: 253
                      type: string
                    startedAt:
                      description: startedAt is when it began.
                      format: date-time
                      type: string
                    trigger:
                      description: trigger is what started the run.
                      enum:
                      - Revision
                      - Resources
                      - Retry
                      type: string
                  required:
                  - chart
                  - number
                  - phase
                  - revision
                  - startedAt
                  - trigger
                  type: object
                maxItems: 20
                type: array
                x-kubernetes-list-type: atomic
            type: object
        type: object
    served: true
    storage: true
    subresources: {}
