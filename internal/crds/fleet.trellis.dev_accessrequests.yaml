---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: accessrequests.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    kind: AccessRequest
    listKind: AccessRequestList
    plural: accessrequests
    shortNames:
    - areq
    singular: accessrequest
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.shootRef.name
      name: Shoot
      type: string
    - jsonPath: .status.expiresAt
      name: Expires
      type: string
    - jsonPath: .status.secretRef.name
      name: Secret
      priority: 1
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
        description: AccessRequest yields an account in a shoot with exactly the rights
          asked for.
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
            description: AccessRequestSpec asks for rights on a shoot.
            properties:
              createNamespaces:
                description: |-
                  createNamespaces lists those namespaces of roleRefs and permissions that
                  the hub makes if the shoot lacks them. It never deletes them.
                items:
                  maxLength: 63
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                  type: string
                maxItems: 16
                type: array
                x-kubernetes-list-type: set
              credential:
                default: Token
                description: credential is Token for a kubeconfig Secret, or Impersonation
                  for an account alone.
                enum:
                - Token
                - Impersonation
                type: string
                x-kubernetes-validations:
                - message: 'credential cannot change: make a new request'
                  rule: self == oldSelf
              oidc:
                description: oidc gives the rights to people, and not to an account.
                  The kubeconfig then holds no token, and runs kubelogin.
                properties:
                  clientID:
                    description: clientID of a public client there.
                    maxLength: 253
                    minLength: 1
                    type: string
                  extraScopes:
                    description: extraScopes to ask for, such as email or groups.
                    items:
                      maxLength: 253
                      type: string
                    maxItems: 16
                    type: array
                    x-kubernetes-list-type: set
                  groups:
                    description: groups are the names of groups, all of whose members
                      are meant.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: 'names that start with system: are Kubernetes'' own'
                      rule: self.all(name, !name.startsWith('system:'))
                  issuerURL:
                    description: issuerURL of the provider.
                    maxLength: 512
                    pattern: ^https://[^\s@]+$
                    type: string
                  users:
                    description: users are the names of single people.
                    items:
                      maxLength: 512
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                    x-kubernetes-validations:
                    - message: 'names that start with system: are Kubernetes'' own'
                      rule: self.all(name, !name.startsWith('system:'))
                required:
                - clientID
                - issuerURL
                type: object
                x-kubernetes-validations:
                - message: name a user or a group
                  rule: (has(self.users) && size(self.users) > 0) || (has(self.groups)
                    && size(self.groups) > 0)
              permissions:
                description: permissions are rules for which the hub creates roles.
                items:
                  description: Permission is a set of RBAC rules.
                  properties:
                    namespace:
                      description: namespace in which the rules hold. Without it,
                        they hold everywhere.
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
                            description: ResourceNames is an optional white list of
                              names that the rule applies to.  An empty set means
                              that everything is allowed.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          resources:
                            description: Resources is a list of resources this rule
                              applies to. '*' represents all resources.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          verbs:
                            description: Verbs is a list of Verbs that apply to ALL
                              the ResourceKinds contained in this rule. '*' represents
                              all verbs.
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
                maxItems: 64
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
                      description: namespace in which the role is bound. Without it,
                        a ClusterRole is bound everywhere.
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
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              shootRef:
                description: shootRef names a Shoot in this namespace.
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
                - message: 'shootRef cannot change: make a new request'
                  rule: self == oldSelf
              ttl:
                description: |-
                  ttl is how long access lasts, from creation. The request then stays, as
                  Expired. Without it, access lasts until the request is deleted.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: ttl must be positive, such as 8h
                  rule: duration(self) > duration('0s')
            required:
            - shootRef
            type: object
            x-kubernetes-validations:
            - message: 'ask for something: set roleRefs or permissions'
              rule: (has(self.roleRefs) && size(self.roleRefs) > 0) || (has(self.permissions)
                && size(self.permissions) > 0)
            - message: 'ttl cannot change: make a new request'
              rule: has(self.ttl) == has(oldSelf.ttl) && (!has(self.ttl) || duration(self.ttl)
                == duration(oldSelf.ttl))
            - message: 'oidc cannot be added or removed: make a new request'
              rule: has(self.oidc) == has(oldSelf.oidc)
            - message: oidc names people, who cannot be impersonated
              rule: '!has(self.oidc) || self.credential != ''Impersonation'''
          status:
            default:
              observedGeneration: 0
            description: AccessRequestStatus says what was granted.
            properties:
              audit:
                description: audit is what the audit stream has been told.
                properties:
                  digest:
                    description: digest covers the rights, the requester and the Shoot's
                      labels, as last recorded.
                    maxLength: 32
                    type: string
                  records:
                    description: records counts the request's records.
                    format: int64
                    type: integer
                  requester:
                    description: requester is who asked for the present rights.
                    properties:
                      name:
                        description: name of the user, as the API server knows them.
                          It is absent if none was given.
                        maxLength: 1024
                        type: string
                      verified:
                        description: verified means that the API server has checked
                          the name against the caller.
                        type: boolean
                    type: object
                  since:
                    description: since is when the access began. It is absent while
                      there is none.
                    format: date-time
                    type: string
                type: object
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
              expiresAt:
                description: expiresAt is when the ttl ends.
                format: date-time
                type: string
              observedGeneration:
                description: observedGeneration is the generation that this status
                  describes.
                format: int64
                type: integer
              secretRef:
                description: secretRef names a Secret in this namespace whose key
                  "kubeconfig" gives the access.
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
              tokenExpiresAt:
                description: |-
                  tokenExpiresAt is when the token now in the Secret ends. If access lasts
                  longer, the hub replaces the token well before then.
                format: date-time
                type: string
              username:
                description: username of the ServiceAccount, as the shoot's audit
                  log shows it. A request with oidc has none.
                maxLength: 253
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
