---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: catalogs.fleet.trellis.dev
spec:
  group: fleet.trellis.dev
  names:
    categories:
    - trellis
    - trellis-tenant
    kind: Catalog
    listKind: CatalogList
    plural: catalogs
    shortNames:
    - scatalog
    singular: catalog
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.classes[0].name
      name: First-Class
      type: string
    - jsonPath: .spec.classes[0].tenancy
      name: Tenancy
      type: string
    - jsonPath: .spec.classes[0].description
      name: Description
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Catalog tells a tenant what is open to their namespace. The hub
          writes it, and `trellis catalog` prints all of it.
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
            description: CatalogSpec is what a namespace may order.
            properties:
              classes:
                description: classes are those that the namespace may claim.
                items:
                  description: OfferedClass is what a tenant may know of a ShootClass.
                  properties:
                    access:
                      description: access says what an AccessClaim may ask for.
                      properties:
                        clusterRoles:
                          description: clusterRoles are the shoot's ClusterRoles that
                            a tenant may have.
                          items:
                            maxLength: 253
                            minLength: 1
                            type: string
                          maxItems: 32
                          type: array
                          x-kubernetes-list-type: set
                        maxTTL:
                          description: maxTTL is the longest ttl of an AccessClaim,
                            and that of one that names none.
                          maxLength: 32
                          pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                          type: string
                          x-kubernetes-validations:
                          - message: it must be positive, such as 8h
                            rule: duration(self) > duration('0s')
                        oidc:
                          description: oidc lets an AccessClaim name users and groups
                            of the provider that the shoots trust.
                          properties:
                            clientID:
                              description: clientID of a public client there.
                              maxLength: 253
                              minLength: 1
                              type: string
                            extraScopes:
                              description: extraScopes to ask for, such as email or
                                groups.
                              items:
                                maxLength: 253
                                type: string
                              maxItems: 16
                              type: array
                              x-kubernetes-list-type: set
                            groupsPrefix:
                              description: groupsPrefix is the same for groups.
                              maxLength: 253
                              type: string
                            issuerURL:
                              description: issuerURL of the provider.
                              maxLength: 512
                              pattern: ^https://[^\s@]+$
                              type: string
                            tokens:
                              default: Allowed
                              description: tokens is Forbidden to require OIDC of
                                every AccessClaim.
                              enum:
                              - Allowed
                              - Forbidden
                              type: string
                            usernamePrefix:
                              description: usernamePrefix is the API servers' own,
                                and is put before each user that a tenant names.
                              maxLength: 253
                              type: string
                          required:
                          - clientID
                          - issuerURL
                          type: object
                      type: object
                    description:
                      description: description is the operators'.
                      type: string
                    extensions:
                      description: extensions are the types that a claim may turn
                        on.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    kubernetesVersions:
                      description: kubernetesVersions are those that a claim may get.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    maxClaimTTL:
                      description: maxClaimTTL is the longest ttl of a ShootClaim.
                      type: string
                    maxClaims:
                      description: maxClaims is how many claims the namespace may
                        have.
                      format: int32
                      type: integer
                    name:
                      description: name is for a claim's className.
                      type: string
                    parameters:
                      description: parameters are the variables that a claim may set.
                      items:
                        description: Parameter is a variable that a tenant may set,
                          within bounds.
                        properties:
                          choices:
                            description: choices admits exactly these values.
                            items:
                              maxLength: 253
                              minLength: 1
                              type: string
                            maxItems: 64
                            minItems: 1
                            type: array
                            x-kubernetes-list-type: set
                          default:
                            anyOf:
                            - type: integer
                            - type: string
                            description: default is the value for a claim that gives
                              none.
                            x-kubernetes-int-or-string: true
                          description:
                            description: description is shown to tenants.
                            maxLength: 256
                            type: string
                          immutable:
                            description: immutable keeps the value that a cluster
                              was made with.
                            type: boolean
                          integer:
                            description: integer admits whole numbers in a range.
                            properties:
                              maximum:
                                description: maximum is the greatest.
                                format: int32
                                type: integer
                              minimum:
                                description: minimum is the least value.
                                format: int32
                                type: integer
                            required:
                            - maximum
                            - minimum
                            type: object
                            x-kubernetes-validations:
                            - message: minimum is above maximum
                              rule: self.minimum <= self.maximum
                          name:
                            description: name of the variable.
                            maxLength: 63
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                          text:
                            description: text admits one word of letters and digits,
                              which may have - . _ and + inside.
                            properties:
                              maxLength:
                                default: 63
                                description: maxLength is the most characters.
                                format: int32
                                maximum: 253
                                minimum: 1
                                type: integer
                              pattern:
                                description: pattern is a regular expression that
                                  all of it must match.
                                maxLength: 256
                                type: string
                            type: object
                        required:
                        - default
                        - name
                        type: object
                        x-kubernetes-validations:
                        - message: give exactly one of integer, choices and text
                          rule: '[has(self.integer), has(self.choices), has(self.text)].filter(given,
                            given).size() == 1'
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    reclaimPolicy:
                      description: reclaimPolicy says what becomes of a cluster that
                        was made for a claim, when that ends.
                      enum:
                      - Retain
                      - Delete
                      type: string
                    tenancy:
                      description: tenancy says what a claim gets.
                      enum:
                      - Exclusive
                      - Shared
                      - Imported
                      - Provisioned
                      type: string
                  required:
                  - name
                  - tenancy
                  type: object
                maxItems: 1024
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              items:
                description: items are what services offer for a claimed shoot.
                items:
                  description: CatalogItem is something that a service offers in versions.
                  properties:
                    deprecatedVersions:
                      description: deprecatedVersions can still be ordered.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    kind:
                      description: kind, such as Crossplane or Provider.
                      type: string
                    name:
                      description: name to order it by.
                      type: string
                    versions:
                      description: versions are those that can be ordered.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - kind
                  - name
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
