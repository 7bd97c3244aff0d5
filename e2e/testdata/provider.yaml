# Another provider's kind, and the role through which a blueprint can hold it.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: toyidentities.toy.example.org}
spec:
  group: toy.example.org
  scope: Namespaced
  names: {kind: ToyIdentity, plural: toyidentities}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: toy, labels: {trellis.dev/aggregate-to-blueprints: "true"}}
rules: [{apiGroups: [toy.example.org], resources: [toyidentities], verbs: [get, create, patch, delete]}]
