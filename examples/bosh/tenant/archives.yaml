# The sandbox's Director knows these made-up archives. A real one needs real URLs and checksums.
apiVersion: bosh.trellis.dev/v1alpha1
kind: Release
metadata: {name: zookeeper-1.0.0}
spec:
  releaseName: zookeeper
  version: 1.0.0
  url: https://downloads.example.org/bosh/zookeeper-1.0.0.tgz
  sha1: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
---
apiVersion: bosh.trellis.dev/v1alpha1
kind: BaseImage
metadata: {name: ubuntu}
spec:
  baseImageName: bosh-example-ubuntu-noble-go_agent
  version: "1.100"
  url: https://downloads.example.org/bosh/ubuntu-noble-1.100.tgz
  sha1: cccccccccccccccccccccccccccccccccccccccc
