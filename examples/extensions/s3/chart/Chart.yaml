apiVersion: v2
name: s3
description: A Trellis extension controller for backups on S3-compatible servers
version: 0.1.0
