# The text of the page. Under Trellis, try 'Hello from ${shoot.name}'.
message: Hello from Trellis

replicas: 1

image:
  repository: nginxinc/nginx-unprivileged
  # In the sandbox, a tag that contains "broken" makes the Deployment fail.
  tag: 1.27-alpine

resources:
  requests:
    cpu: 10m
    memory: 16Mi
  limits:
    memory: 64Mi
