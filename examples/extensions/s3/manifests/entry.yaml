# The keys of the bucket that start with etcd/.
apiVersion: install.trellis.dev/v1alpha1
kind: BackupEntry
metadata:
  name: etcd
spec:
  shootRef: {name: shoot-1}
  bucketRef: {name: backups}
  deletionPolicy: Delete
  deletionGracePeriod: 24h
