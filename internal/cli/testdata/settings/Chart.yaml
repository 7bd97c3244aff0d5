apiVersion: v2
name: settings
description: A chart that is ready on a cluster that runs no workloads
version: 0.1.0
