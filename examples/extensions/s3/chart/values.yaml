# No image is published: build the Dockerfile beside this chart, and name yours.
image: registry.example.org/trellis-extension-s3:0.1.0
resources:
  requests: {cpu: 10m, memory: 32Mi}
