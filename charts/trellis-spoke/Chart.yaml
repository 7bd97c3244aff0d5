apiVersion: v2
name: trellis-spoke
description: The Trellis spoke, which connects its cluster to a hub by dialling out
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
