apiVersion: v2
name: trellis-hub
description: The Trellis hub, which keeps a fleet of Kubernetes clusters registered, reachable and equipped
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
