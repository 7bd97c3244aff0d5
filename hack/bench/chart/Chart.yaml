apiVersion: v2
name: bench
description: A controller's usual nine objects. The benchmark pads it to the size of a real chart.
version: 1.0.0
appVersion: 1.0.0
