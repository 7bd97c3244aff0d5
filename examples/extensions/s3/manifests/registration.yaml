apiVersion: install.trellis.dev/v1alpha1
kind: ControllerRegistration
metadata:
  name: extension-s3
spec:
  resources:
    - {kind: BackupBucket, type: s3}
    - {kind: BackupEntry, type: s3}
  deployment:
    deploymentRef: {name: extension-s3}
    policy: OnDemand
