image: {repository: example.org/controller, tag: 1.0.0}
replicas: 2
ports: {http: 8080, https: 8443, metrics: 9090}
resources:
  requests: {cpu: 100m, memory: 90Mi}
config: {log-level: info, workers: "4", timeout: 30s}
