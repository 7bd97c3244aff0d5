# The test adds what conditions lack, and replaces SOON with a time an hour ahead.
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata:
  name: eu
  annotations: {hold-until.trellis.dev/dns: SOON, hold-until.trellis.dev/web: "2001-01-01T00:00:00Z ended", pin.trellis.dev/gone: "{}"}
spec: {connection: {kubeconfig: {secretRef: {name: eu}}}}
status: {conditions: [{type: Ready, status: "True", reason: Connected}]}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata: {name: us, annotations: {trellis.dev/hold-until: tomorrow}}
spec: {connection: {spoke: {}}}
status: {conditions: [{type: Ready, status: "False", reason: Unreachable}]}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: Shoot
metadata: {name: odd}
spec: {connection: {clusterAPI: {clusterRef: {name: odd}}}}
status: {conditions: [{type: Stalled, status: "True", reason: NobodyHasListedThis}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: good}
spec: {helm: {chart: {url: "oci://registry.example.org/good", version: 1.0.0}}}
status: {revisionRef: {name: r2}, conditions: [{type: Ready, status: "True", reason: RevisionReady}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerDeployment
metadata: {name: unfetched}
spec: {helm: {chart: {url: "oci://registry.example.org/unfetched", version: 1.0.0}}}
status: {conditions: [{type: Stalled, status: "True", reason: FetchFailed}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata: {name: unfetched}
spec: {deployment: {deploymentRef: {name: unfetched}, policy: Always}}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata: {name: dns}
spec: {deployment: {deploymentRef: {name: good}, policy: Always}}
status: {revisionRef: {name: r2}, rollout: {run: 2, phase: RolledBack}, conditions: [{type: Stalled, status: "True", reason: RolledBack}]}
---
# It is back on its earlier revision, and well.
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: eu-dns}
spec: {shootRef: {name: eu}, release: {namespace: dns, name: dns}, source: {kind: ControllerRegistration, name: dns}, reasons: [{cause: Always}], revisionRef: {name: r1}}
status: {conditions: [{type: Ready, status: "True", reason: Ready}, {type: Drifted, status: "True", reason: Held}]}
---
# It is back too, and still fails.
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: us-dns}
spec: {shootRef: {name: us}, release: {namespace: dns, name: dns}, source: {kind: ControllerRegistration, name: dns}, reasons: [{cause: Always}], revisionRef: {name: r1}}
status: {conditions: [{type: Stalled, status: "True", reason: Unhealthy}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata: {name: web}
spec: {deployment: {deploymentRef: {name: good}, policy: Always}}
status: {revisionRef: {name: r2}, rollout: {run: 2, phase: Progressing}, conditions: [{type: Ready, status: "False", reason: AwaitingApproval}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: eu-web}
spec: {shootRef: {name: eu}, release: {namespace: web, name: web}, source: {kind: ControllerRegistration, name: web}, reasons: [{cause: Always}], revisionRef: {name: r2}}
status: {conditions: [{type: Ready, status: "True", reason: Ready}, {type: Drifted, status: "True", reason: ReportOnly}]}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: us-web}
spec:
  shootRef: {name: us}
  release: {namespace: web, name: web}
  source: {kind: ControllerRegistration, name: web}
  reasons: [{cause: Always}]
  revisionRef: {name: r2}
  removal: {because: an edit, since: "2001-01-01T00:00:00.000000Z", token: one}
---
# A tenant's service has no registration.
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: eu-crossplane}
spec: {shootRef: {name: eu}, release: {namespace: crossplane, name: crossplane}, source: {kind: CrossplaneInstance, name: one}}
status: {conditions: [{type: Stalled, status: "True", reason: NorThis}]}
---
# No command shows these two: one has no Shoot, and the other no registration.
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: gone-web}
spec: {shootRef: {name: gone}, release: {namespace: web, name: web}, source: {kind: ControllerRegistration, name: web}}
---
apiVersion: install.trellis.dev/v1alpha1
kind: ControllerInstallation
metadata: {name: eu-gone}
spec: {shootRef: {name: eu}, release: {namespace: gone, name: gone}, source: {kind: ControllerRegistration, name: gone}}
---
apiVersion: fleet.trellis.dev/v1alpha1
kind: AccessRequest
metadata: {name: ci}
spec: {shootRef: {name: eu}, roleRefs: [{kind: ClusterRole, name: view}]}
status: {conditions: [{type: Ready, status: "True", reason: Granted}]}
