---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: plans.install.trellis.dev
spec:
  group: install.trellis.dev
  names:
    categories:
    - trellis
    kind: Plan
    listKind: PlanList
    plural: plans
    singular: plan
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.result.summary.shoots
      name: Shoots
      type: integer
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
        description: Plan asks what an edit would do. Answering it changes no desired
          state and no shoot.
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
            description: PlanSpec is a proposed edit. Whatever it does not name stays
              as it is.
            properties:
              deployments:
                description: deployments are added, or replace those of the same name.
                items:
                  description: ProposedDeployment is a ControllerDeployment as it
                    would be.
                  properties:
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    spec:
                      description: spec is the whole spec.
                      properties:
                        helm:
                          description: helm is a chart and its values.
                          properties:
                            chart:
                              description: chart says where the chart comes from.
                              properties:
                                caSecretRef:
                                  description: caSecretRef names a Secret in the hub's
                                    namespace whose key ca.crt holds more authorities
                                    to trust.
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
                                digest:
                                  description: |-
                                    digest is the SHA-256 of the chart archive. Without url, it names a stored
                                    chart. With url, any other content is refused.
                                  maxLength: 71
                                  pattern: ^sha256:[0-9a-f]{64}$
                                  type: string
                                registryProtocol:
                                  description: registryProtocol is HTTP for an OCI
                                    registry without TLS. The default is HTTPS.
                                  enum:
                                  - HTTPS
                                  - HTTP
                                  type: string
                                secretRef:
                                  description: |-
                                    secretRef names a Secret in the hub's namespace with the keys username
                                    and password, or .dockerconfigjson.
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
                                url:
                                  description: url is oci://HOST/PATH/CHART, https://REPOSITORY/CHART,
                                    or the https address of an archive.
                                  maxLength: 2048
                                  type: string
                                  x-kubernetes-validations:
                                  - message: want oci://HOST/PATH/CHART or https://REPOSITORY/CHART,
                                      with credentials in secretRef and not in the
                                      URL
                                    rule: self.matches('^(oci|https?)://[^/@]+/.+$')
                                version:
                                  description: version is a version or a semantic
                                    version range. Without it, the highest is taken.
                                  maxLength: 128
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: set url, or digest for a chart that `trellis
                                  install` stored
                                rule: has(self.url) || has(self.digest)
                            crdPolicy:
                              description: crdPolicy is Keep (the default), which
                                never deletes a CRD, or DeleteTemplated.
                              enum:
                              - Keep
                              - DeleteTemplated
                              type: string
                            hookTimeout:
                              description: hookTimeout is how long each hook may take.
                                The default is 5m.
                              maxLength: 32
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: hookTimeout is between 1s and 24h
                                rule: duration(self) >= duration('1s') && duration(self)
                                  <= duration('24h')
                            ignore:
                              description: ignore lists what drift repair leaves as
                                it finds it.
                              items:
                                description: IgnoreRule exempts objects of a release,
                                  or parts of them, from drift repair.
                                minProperties: 1
                                properties:
                                  kind:
                                    description: kind of the objects. Without it,
                                      every kind matches.
                                    maxLength: 63
                                    type: string
                                  name:
                                    description: name of the objects. Without it,
                                      every name matches.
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
                              description: namespace of the release, created if missing.
                                It defaults to the registration's name.
                              maxLength: 63
                              pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                              type: string
                            overrides:
                              description: overrides are merged over values, in order,
                                for the shoots that they select.
                              items:
                                description: Override holds values for some shoots.
                                properties:
                                  shootSelector:
                                    description: shootSelector selects Shoots by label.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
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
                                    description: values to merge.
                                    type: object
                                    x-kubernetes-preserve-unknown-fields: true
                                required:
                                - shootSelector
                                - values
                                type: object
                              maxItems: 256
                              type: array
                              x-kubernetes-list-type: atomic
                            releaseName:
                              description: releaseName defaults to the registration's
                                name.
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
                        resources:
                          description: |-
                            resources are Secrets and ConfigMaps in the hub's namespace, whose keys
                            values read as ${resources.NAME.KEY}.
                          items:
                            description: NamedResource gives a Secret or ConfigMap
                              a name for placeholders.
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
                          description: |-
                            rights narrow what the chart may read and write in a shoot, from cluster-admin
                            to these and the Secrets of the release's namespace, where Helm keeps its records.
                          properties:
                            permissions:
                              description: permissions are rules for which the hub
                                creates roles.
                              items:
                                description: Permission is a set of RBAC rules.
                                properties:
                                  namespace:
                                    description: namespace in which the rules hold.
                                      Without it, they hold everywhere.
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
                                          description: ResourceNames is an optional
                                            white list of names that the rule applies
                                            to.  An empty set means that everything
                                            is allowed.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        resources:
                                          description: Resources is a list of resources
                                            this rule applies to. '*' represents all
                                            resources.
                                          items:
                                            type: string
                                          type: array
                                          x-kubernetes-list-type: atomic
                                        verbs:
                                          description: Verbs is a list of Verbs that
                                            apply to ALL the ResourceKinds contained
                                            in this rule. '*' represents all verbs.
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
                                    description: namespace in which the role is bound.
                                      Without it, a ClusterRole is bound everywhere.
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
                  required:
                  - name
                  - spec
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              registrations:
                description: registrations are added, or replace those of the same
                  name.
                items:
                  description: ProposedRegistration is a ControllerRegistration as
                    it would be.
                  properties:
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    spec:
                      description: spec is the whole spec.
                      properties:
                        dependsOn:
                          description: |-
                            dependsOn names registrations that come along to each shoot that gets this one.
                            They are ready there before it is installed, and stay until it is gone.
                          items:
                            description: Reference names an object whose kind and
                              namespace follow from the field that holds it.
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
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        deployment:
                          description: deployment says what is installed, and where.
                          properties:
                            deploymentRef:
                              description: deploymentRef names the ControllerDeployment.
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
                            policy:
                              default: OnDemand
                              description: policy is OnDemand for the selected shoots
                                that need one of the resources, or Always for all
                                of them.
                              enum:
                              - OnDemand
                              - Always
                              type: string
                            shootSelector:
                              description: shootSelector selects Shoots by label,
                                in all namespaces. Without it, all are selected.
                              properties:
                                matchExpressions:
                                  description: matchExpressions is a list of label
                                    selector requirements. The requirements are ANDed.
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        description: key is the label key that the
                                          selector applies to.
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
                            trust:
                              default:
                              - Operator
                              description: |-
                                trust lists the kinds of shoot that may be reached. List Tenant only if
                                tenants may read everything in the release.
                              items:
                                description: Trust says who controls a cluster.
                                enum:
                                - Operator
                                - Tenant
                                type: string
                              maxItems: 2
                              minItems: 1
                              type: array
                              x-kubernetes-list-type: set
                          required:
                          - deploymentRef
                          type: object
                        removal:
                          description: removal says what becomes of releases that
                            an edit makes unwanted. By default they keep running until
                            their removal is approved.
                          properties:
                            budgetPerHour:
                              description: budgetPerHour is how many releases may
                                be removed in an hour without approval. An edit that
                                is over it removes none.
                              format: int32
                              maximum: 1000
                              minimum: 0
                              type: integer
                            policy:
                              description: policy is Uninstall (the default) or Orphan.
                              enum:
                              - Uninstall
                              - Orphan
                              type: string
                          type: object
                        resources:
                          description: resources are the kind and type pairs that
                            the installed controller serves.
                          items:
                            description: ServedResource is a pair that a registration's
                              controller serves.
                            properties:
                              autoEnable:
                                description: autoEnable gives an Extension to every
                                  selected shoot that does not disable it.
                                type: boolean
                              kind:
                                description: kind is Extension, BackupBucket, BackupEntry,
                                  Infrastructure or Network.
                                maxLength: 63
                                minLength: 1
                                type: string
                              primary:
                                default: true
                                description: |-
                                  primary is true for the one controller that does the work for this pair, and
                                  false for any number that only look on.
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
                            x-kubernetes-validations:
                            - message: autoEnable is for the kind Extension
                              rule: '!has(self.autoEnable) || !self.autoEnable ||
                                self.kind == ''Extension'''
                            - message: the type of an Extension is a DNS label
                              rule: self.kind != 'Extension' || self.type.matches('^[a-z0-9]([-a-z0-9]*[a-z0-9])?$')
                          maxItems: 64
                          type: array
                          x-kubernetes-list-map-keys:
                          - kind
                          - type
                          x-kubernetes-list-type: map
                        rollout:
                          description: rollout says how a change reaches the shoots.
                            By default it takes one, then 25% at a time, and is rolled
                            back at the first failure.
                          properties:
                            maxUnavailable:
                              anyOf:
                              - type: integer
                              - type: string
                              description: maxUnavailable is for the waves that set
                                none. Without it, they take one shoot and then 25%
                                at a time.
                              x-kubernetes-int-or-string: true
                              x-kubernetes-validations:
                              - message: want a number from 1, or a share from 1%
                                  to 100%
                                rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                            onFailure:
                              description: onFailure is Rollback (the default) or
                                Halt.
                              enum:
                              - Rollback
                              - Halt
                              type: string
                            progressDeadline:
                              description: progressDeadline is how long a shoot may
                                take to become healthy. The default is 10m.
                              maxLength: 32
                              pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                              type: string
                              x-kubernetes-validations:
                              - message: progressDeadline is at least 1s
                                rule: duration(self) >= duration('1s')
                            toleratedFailures:
                              description: toleratedFailures is how many shoots may
                                fail before the rollout halts.
                              format: int32
                              minimum: 0
                              type: integer
                            waves:
                              description: waves come in this order. A shoot belongs
                                to the first that selects it, or else to a last one.
                              items:
                                description: Wave is a set of shoots that moves before
                                  the next.
                                properties:
                                  approval:
                                    description: approval Manual makes the wave wait
                                      for `trellis rollout approve`. The default is
                                      Automatic.
                                    enum:
                                    - Automatic
                                    - Manual
                                    type: string
                                  maxUnavailable:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    description: maxUnavailable is how many of the
                                      wave's shoots may be changing at once. A share
                                      is rounded down, to no less than one.
                                    x-kubernetes-int-or-string: true
                                    x-kubernetes-validations:
                                    - message: want a number from 1, or a share from
                                        1% to 100%
                                      rule: 'type(self) == int ? self >= 1 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                                  name:
                                    description: name of the wave.
                                    maxLength: 63
                                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                                    type: string
                                  shootSelector:
                                    description: shootSelector selects Shoots by label.
                                      Without it, the wave has all that are left.
                                    properties:
                                      matchExpressions:
                                        description: matchExpressions is a list of
                                          label selector requirements. The requirements
                                          are ANDed.
                                        items:
                                          description: |-
                                            A label selector requirement is a selector that contains values, a key, and an operator that
                                            relates the key and values.
                                          properties:
                                            key:
                                              description: key is the label key that
                                                the selector applies to.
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
                                  soak:
                                    description: soak is how long the wave must stay
                                      healthy before the next begins.
                                    maxLength: 32
                                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                                    type: string
                                    x-kubernetes-validations:
                                    - message: soak is at most 8760h
                                      rule: duration(self) <= duration('8760h')
                                required:
                                - name
                                type: object
                              maxItems: 16
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                          type: object
                      required:
                      - deployment
                      type: object
                  required:
                  - name
                  - spec
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              shootTimeoutSeconds:
                default: 30
                description: shootTimeoutSeconds is how long one shoot may take before
                  it is listed as unknown.
                format: int32
                maximum: 300
                minimum: 1
                type: integer
              shoots:
                description: shoots get other labels.
                items:
                  description: ProposedShoot is an existing Shoot with the labels
                    that it would have.
                  properties:
                    labels:
                      additionalProperties:
                        type: string
                      description: labels replace all that it has.
                      type: object
                    name:
                      description: name of the object.
                      maxLength: 253
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                      type: string
                    namespace:
                      description: namespace of the Shoot.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  - namespace
                  type: object
                maxItems: 4096
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - name
                x-kubernetes-list-type: map
              ttlSeconds:
                default: 900
                description: ttlSeconds is how long after its creation the hub deletes
                  this Plan.
                format: int32
                maximum: 86400
                minimum: 1
                type: integer
            type: object
          status:
            default:
              observedGeneration: 0
            description: PlanStatus is the hub's answer. Ready means that there is
              one, and Stalled that the proposal is not valid.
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
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              result:
                description: result is what the edit would do.
                properties:
                  cut:
                    description: cut says what was left out to bound the size.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  diffs:
                    additionalProperties:
                      type: string
                    description: diffs holds each distinct diff once, by the key that
                      objects name.
                    type: object
                  groups:
                    description: groups hold the shoots with the same change to a
                      release.
                    items:
                      description: PlanGroup is one change to a release, and the shoots
                        that get it.
                      properties:
                        action:
                          description: action is what happens to it.
                          enum:
                          - Install
                          - Upgrade
                          - Handover
                          - Remove
                          - Orphan
                          type: string
                        awaitsApproval:
                          description: awaitsApproval means that the release keeps
                            running until its removal is approved.
                          type: boolean
                        count:
                          description: count is the number of shoots.
                          format: int32
                          type: integer
                        from:
                          description: from is the name and version of the chart that
                            runs.
                          type: string
                        message:
                          description: message gives the cause of a verdict other
                            than Planned.
                          type: string
                        notes:
                          description: notes say what else the action waits for.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        objects:
                          description: objects are those that the action touches.
                          items:
                            description: ObjectChange is what would happen to one
                              object.
                            properties:
                              action:
                                description: action is what happens to it.
                                enum:
                                - Create
                                - Update
                                - Delete
                                - Keep
                                - Hook
                                type: string
                              apiVersion:
                                description: apiVersion of the object.
                                type: string
                              diff:
                                description: diff is a key of the result's diffs,
                                  which lack it if it was cut.
                                type: string
                              error:
                                description: error is why the shoot refuses the object.
                                type: string
                              hook:
                                description: hook holds the events at which a hook
                                  runs, with commas between them.
                                type: string
                              kind:
                                description: kind of the object.
                                type: string
                              name:
                                description: name of the object.
                                type: string
                              namespace:
                                description: namespace of the object.
                                type: string
                              random:
                                description: random means that the object has values
                                  that differ each time the chart is rendered.
                                type: boolean
                              unverified:
                                description: unverified says why a dry run cannot
                                  vouch for the diff.
                                type: string
                            required:
                            - action
                            - apiVersion
                            - kind
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        registration:
                          description: registration has the release, or had it.
                          type: string
                        release:
                          description: release is namespace/name.
                          type: string
                        to:
                          description: to is the name and version of the chart that
                            would run.
                          type: string
                        verdict:
                          description: verdict is Planned, Fails, or Unknown for a
                            shoot that could not be asked.
                          enum:
                          - Planned
                          - Fails
                          - Unknown
                          type: string
                        waves:
                          description: waves split the shoots, in the order of the
                            rollout.
                          items:
                            description: PlanWave is the part of a group that is in
                              one wave.
                            properties:
                              count:
                                description: count is the number of shoots.
                                format: int32
                                type: integer
                              manual:
                                description: manual means that the wave starts only
                                  when it is approved.
                                type: boolean
                              name:
                                description: name of the wave.
                                type: string
                              number:
                                description: number counts from 1. It is 0 for what
                                  no wave paces, such as a removal.
                                format: int32
                                type: integer
                              shoots:
                                description: shoots are namespace/name. There are
                                  fewer than count if the list was cut.
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - count
                            - number
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - action
                      - count
                      - registration
                      - release
                      - verdict
                      - waves
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  summary:
                    description: summary is complete even if something was cut.
                    properties:
                      change:
                        description: change counts those that are upgraded or handed
                          over.
                        format: int32
                        type: integer
                      failed:
                        description: failed counts those of all three that would fail.
                        format: int32
                        type: integer
                      install:
                        description: install counts the releases that shoots gain.
                        format: int32
                        type: integer
                      remove:
                        description: remove counts those that are uninstalled or left
                          behind.
                        format: int32
                        type: integer
                      shoots:
                        description: shoots is the number of shoots that the groups
                          cover.
                        format: int32
                        type: integer
                      unknown:
                        description: unknown counts those of all three whose shoot
                          could not be asked.
                        format: int32
                        type: integer
                    required:
                    - change
                    - failed
                    - install
                    - remove
                    - shoots
                    - unknown
                    type: object
                required:
                - summary
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
