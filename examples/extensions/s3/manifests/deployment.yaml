apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata:
  name: extension-s3
spec:
  helm:
    chart: {url: "oci://registry.example.org/charts/s3", version: 0.1.0}
    values:
      image: registry.example.org/trellis-extension-s3:0.1.0
  # What the chart makes, and what it grants, since Kubernetes lets nobody grant more than they hold.
  rights:
    permissions:
      - namespace: extension-s3
        rules:
          - {apiGroups: [""], resources: [serviceaccounts], verbs: [get, create, update, patch, delete]}
          - {apiGroups: [apps], resources: [deployments], verbs: [get, create, update, patch, delete]}
      - namespace: trellis-extensions
        rules:
          - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], resourceNames: [extension-s3], verbs: [get, create, update, patch, delete]}
          - {apiGroups: [""], resources: [secrets], verbs: [get, create, update]}
      - rules:
          - {apiGroups: [rbac.authorization.k8s.io], resources: [clusterroles, clusterrolebindings], resourceNames: [extension-s3], verbs: [get, create, update, patch, delete]}
          - {apiGroups: [extensions.trellis.dev], resources: [backupbuckets, backupentries], verbs: [get, list, watch, update]}
          - {apiGroups: [extensions.trellis.dev], resources: [backupbuckets/status, backupentries/status], verbs: [update]}
