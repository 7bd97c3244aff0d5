# kubectl create secret generic s3-keys --from-literal accessKeyID=… --from-literal secretAccessKey=…
apiVersion: install.trellis.dev/v1alpha1
kind: BackupBucket
metadata:
  name: backups
spec:
  shootRef: {name: shoot-1}
  provider: {type: s3, region: us-east-1}
  providerConfig: {endpoint: "https://s3.example.org"}
  credentialsRef: {name: s3-keys}
  deletionPolicy: Retain
