apiVersion: v2
name: network
description: What the sandbox's Nodes take for a network plugin
version: 0.1.0
