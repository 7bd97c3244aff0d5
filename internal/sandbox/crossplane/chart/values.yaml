image:
  repository: example.org/crossplane/crossplane
  tag: "" # v<appVersion> if empty
imagePullSecrets: [] # names of Secrets
registryCaBundleConfig:
  name: ""
  key: ""
args: []
customAnnotations: {} # on the Deployment crossplane
