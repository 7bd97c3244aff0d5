apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: "migrate:{{ .Values.hookTag }}"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: check
  annotations: {helm.sh/hook: post-install}
spec:
  restartPolicy: Never
  containers: [{name: check, image: "check:v1"}]
