apiVersion: v2
name: hello
description: A web page that says hello
type: application
version: 0.1.0
appVersion: "1.27"
