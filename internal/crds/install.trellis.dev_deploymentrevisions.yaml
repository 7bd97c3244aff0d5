---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: deploymentrevisions.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: DeploymentRevision
    listKind: DeploymentRevisionList
    plural: deploymentrevisions
    shortNames:
    - deployrev
    singular: deploymentrevision
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.helm.chart.name
      name: Chart
      type: string
    - jsonPath: .spec.helm.chart.version
      name: Version
      type: string
    - jsonPath: .spec.helm.chart.digest
      name: Digest
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: DeploymentRevision is one immutable state of a ControllerDeployment.
          The hub writes it.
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
              DeploymentRevisionSpec is everything that a release is made from, except the
              shoot and the content of referenced resources.
            properties:
              adopt:
                description: adopt takes over a release of the same name, or objects
                  without a release, where the hub would report a conflict.
                type: boolean
              helm:
                description: helm is the chart and its values.
                properties:
                  chart:
                    description: chart is the stored chart.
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
                  crdPolicy:
                    description: crdPolicy is Keep (the default), which never deletes
                      a CRD, or DeleteTemplated.
                    enum:
                    - Keep
                    - DeleteTemplated
                    type: string
                  hookTimeout:
                    description: hookTimeout is how long each hook may take. The default
                      is 5m.
                    maxLength: 32
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                    x-kubernetes-validations:
                    - message: hookTimeout is between 1s and 24h
                      rule: duration(self) >= duration('1s') && duration(self) <=
                        duration('24h')
                  ignore:
                    description: ignore lists what drift repair leaves as it finds
                      it.
                    items:
                      description: IgnoreRule exempts objects of a release, or parts
                        of them, from drift repair.
                      minProperties: 1
                      properties:
                        kind:
                          description: kind of the objects. Without it, every kind
                            matches.
                          maxLength: 63
                          type: string
                        name:
                          description: name of the objects. Without it, every name
                            matches.
                          maxLength: 253
                          type: string
                        paths:
                          description: |-
                            paths are JSON pointers such as /spec/replicas, where * stands for any
                            key or index. Without them, the whole object is ignored.
                          items:
                            maxLength: 512
                            pattern: ^(/[^/]+)+$
                            type: string
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  namespace:
                    description: namespace of the release, created if missing. It
                      defaults to the registration's name.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    type: string
                  origin:
                    description: origin pins a tag or range to that chart. A local
                      chart has none.
                    properties:
                      url:
                        description: url, as asked for.
                        maxLength: 2048
                        type: string
                      version:
                        description: version, as asked for.
                        maxLength: 128
                        type: string
                    required:
                    - url
                    type: object
                  overrideCharts:
                    description: overrideCharts are the stored charts that overrides
                      ask for.
                    items:
                      description: OverrideChart pins what an override asks for.
                      properties:
                        asked:
                          description: asked is the override's chart.
                          minProperties: 1
                          properties:
                            digest:
                              description: digest is the SHA-256 of the archive. Without
                                version, it names a stored chart.
                              maxLength: 71
                              pattern: ^sha256:[0-9a-f]{64}$
                              type: string
                            version:
                              description: version is a version or a semantic version
                                range, at the chart's url.
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                        chart:
                          description: chart is the stored chart.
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
                      required:
                      - asked
                      - chart
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  overrides:
                    description: overrides are merged over values, in order, for the
                      shoots that they select.
                    items:
                      description: Override holds what differs on some shoots.
                      properties:
                        chart:
                          description: chart is another version of the chart. Of several
                            that select a shoot, the last counts.
                          minProperties: 1
                          properties:
                            digest:
                              description: digest is the SHA-256 of the archive. Without
                                version, it names a stored chart.
                              maxLength: 71
                              pattern: ^sha256:[0-9a-f]{64}$
                              type: string
                            version:
                              description: version is a version or a semantic version
                                range, at the chart's url.
                              maxLength: 128
                              minLength: 1
                              type: string
                          type: object
                        patches:
                          description: patches are applied after the common ones.
                          items:
                            description: Patch changes rendered objects, as an entry
                              of a kustomization's patches does.
                            properties:
                              patch:
                                description: patch is a strategic merge patch or a
                                  JSON patch, in YAML.
                                maxLength: 65536
                                minLength: 1
                                type: string
                              target:
                                description: target selects the objects. A strategic
                                  merge patch can do without, and then names its own.
                                properties:
                                  annotationSelector:
                                    description: annotationSelector is in the same
                                      syntax.
                                    maxLength: 1024
                                    type: string
                                  group:
                                    description: group of the objects.
                                    maxLength: 253
                                    type: string
                                  kind:
                                    description: kind of the objects.
                                    maxLength: 253
                                    type: string
                                  labelSelector:
                                    description: labelSelector is in kubectl's syntax.
                                    maxLength: 1024
                                    type: string
                                  name:
                                    description: name of the objects.
                                    maxLength: 512
                                    type: string
                                  namespace:
                                    description: namespace as the objects are rendered
                                      with it.
                                    maxLength: 253
                                    type: string
                                  version:
                                    description: version of the objects.
                                    maxLength: 63
                                    type: string
                                type: object
                            required:
                            - patch
                            type: object
                          maxItems: 64
                          type: array
                          x-kubernetes-list-type: atomic
                        shootSelector:
                          description: shootSelector selects Shoots by label.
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
                        values:
                          description: values are merged over the common ones on the
                            selected shoots.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                      required:
                      - shootSelector
                      type: object
                    maxItems: 256
                    type: array
                    x-kubernetes-list-type: atomic
                  patches:
                    description: patches change what the chart renders, in order.
                      They have no placeholders.
                    items:
                      description: Patch changes rendered objects, as an entry of
                        a kustomization's patches does.
                      properties:
                        patch:
                          description: patch is a strategic merge patch or a JSON
                            patch, in YAML.
                          maxLength: 65536
                          minLength: 1
                          type: string
                        target:
                          description: target selects the objects. A strategic merge
                            patch can do without, and then names its own.
                          properties:
                            annotationSelector:
                              description: annotationSelector is in the same syntax.
                              maxLength: 1024
                              type: string
                            group:
                              description: group of the objects.
                              maxLength: 253
                              type: string
                            kind:
                              description: kind of the objects.
                              maxLength: 253
                              type: string
                            labelSelector:
                              description: labelSelector is in kubectl's syntax.
                              maxLength: 1024
                              type: string
                            name:
                              description: name of the objects.
                              maxLength: 512
                              type: string
                            namespace:
                              description: namespace as the objects are rendered with
                                it.
                              maxLength: 253
                              type: string
                            version:
                              description: version of the objects.
                              maxLength: 63
                              type: string
                          type: object
                      required:
                      - patch
                      type: object
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  releaseName:
                    description: releaseName defaults to the registration's name.
                    maxLength: 53
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    type: string
                  values:
                    description: values for the chart. ${shoot.…}, ${resources.…}
                      and ${extension.…} are replaced for each shoot.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                required:
                - chart
                type: object
              repair:
                description: repair is Enforce (the default), which puts drift back,
                  or Report.
                enum:
                - Enforce
                - Report
                type: string
              resources:
                description: resources are the Secrets and ConfigMaps that the values
                  read.
                items:
                  description: NamedResource gives a Secret or ConfigMap a name for
                    placeholders.
                  properties:
                    name:
                      description: name, as in ${resources.NAME.KEY}.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9][-_A-Za-z0-9]*$
                      type: string
                    resourceRef:
                      description: resourceRef names the object.
                      properties:
                        kind:
                          description: kind is Secret or ConfigMap.
                          enum:
                          - Secret
                          - ConfigMap
                          type: string
                        name:
                          description: name of the object.
                          maxLength: 253
                          minLength: 1
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                  required:
                  - name
                  - resourceRef
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              rights:
                description: rights are those that the release is installed with.
                properties:
                  permissions:
                    description: permissions are rules for which the hub creates roles.
                    items:
                      description: Permission is a set of RBAC rules.
                      properties:
                        namespace:
                          description: namespace in which the rules hold. Without
                            it, they hold everywhere.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                        rules:
                          description: rules, as in a Role.
                          items:
                            description: |-
                              PolicyRule holds information that describes a policy rule, but does not contain information
                              about who the rule applies to or which namespace the rule applies to.
                            properties:
                              apiGroups:
                                description: |-
                                  APIGroups is the name of the APIGroup that contains the resources.  If multiple API groups are specified, any action requested against one of
                                  the enumerated resources in any API group will be allowed. "" represents the core API group and "*" represents all API groups.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              nonResourceURLs:
                                description: |-
                                  NonResourceURLs is a set of partial urls that a user should have access to.  *s are allowed, but only as the full, final step in the path
                                  Since non-resource URLs are not namespaced, this field is only applicable for ClusterRoles referenced from a ClusterRoleBinding.
                                  Rules can either apply to API resources (such as "pods" or "secrets") or non-resource URL paths (such as "/api"),  but not both.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              resourceNames:
                                description: ResourceNames is an optional white list
                                  of names that the rule applies to.  An empty set
                                  means that everything is allowed.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              resources:
                                description: Resources is a list of resources this
                                  rule applies to. '*' represents all resources.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                              verbs:
                                description: Verbs is a list of Verbs that apply to
                                  ALL the ResourceKinds contained in this rule. '*'
                                  represents all verbs.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - verbs
                            type: object
                          maxItems: 128
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - rules
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  roleRefs:
                    description: roleRefs are roles that exist in the shoot.
                    items:
                      description: RoleReference names a role in the shoot.
                      properties:
                        kind:
                          description: kind is ClusterRole or Role.
                          enum:
                          - ClusterRole
                          - Role
                          type: string
                        name:
                          description: name of the role.
                          maxLength: 253
                          minLength: 1
                          pattern: ^[^/%]+$
                          type: string
                        namespace:
                          description: namespace in which the role is bound. Without
                            it, a ClusterRole is bound everywhere.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                      x-kubernetes-validations:
                      - message: a Role needs its namespace
                        rule: self.kind != 'Role' || has(self.__namespace__)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
            required:
            - helm
            type: object
            x-kubernetes-validations:
            - message: 'a revision cannot change: edit its ControllerDeployment'
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
