# A tenant's three ZooKeeper VMs. Apply this folder in your namespace; docs/bosh.md explains it.
apiVersion: bosh.trellis.dev/v1alpha1
kind: Team
metadata: {name: team}
spec: {director: main}
