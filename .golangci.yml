version: "2"

run:
  build-tags: [e2e]

formatters:
  enable: [gofmt, goimports]
  exclusions:
    paths: ['zz_generated\..*\.go$']
  settings:
    goimports:
      local-prefixes: [github.com/trellis-hub/trellis]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert]
  exclusions:
    presets: [std-error-handling]
    rules:
      # Reading manifests of the deprecated version is the library's purpose.
      - {path: ^capiyaml/, linters: [staticcheck], text: 'SA1019: "sigs.k8s.io/cluster-api/api/.*/v1beta1" is deprecated'}
  settings:
    # Imports run one way: cmd, internal/cli, hub and spoke, controllers, libraries, api.
    depguard:
      rules:
        api:
          files: ["**/api/**"]
          list-mode: lax
          allow: [github.com/trellis-hub/trellis/api]
          deny:
            - {pkg: github.com/trellis-hub/trellis, desc: api imports nothing else of Trellis}
        clusteraccess:
          files: ["**/clusteraccess/**", "!$test"]
          list-mode: lax
          allow: [github.com/trellis-hub/trellis/api]
          deny:
            - {pkg: github.com/trellis-hub/trellis, desc: clusteraccess imports only api}
        examples:
          files: ["**/examples/**"]
          list-mode: lax
          allow: [github.com/trellis-hub/trellis/api, github.com/trellis-hub/trellis/clusteraccess]
          deny:
            - {pkg: github.com/trellis-hub/trellis, desc: examples use only the public API}
        controllers-meet-through-the-api:
          files: ["$all", "!**/hub/*.go", "!$test"]
          deny:
            - {pkg: github.com/trellis-hub/trellis/controllers, desc: only hub wires controllers}
        above-the-hub:
          files: ["$all", "!**/cmd/**", "!**/internal/cli/**", "!**/internal/sandbox/**", "!**/e2e/**", "!**/hack/**", "!$test"]
          deny:
            - {pkg: github.com/trellis-hub/trellis/hub, desc: "only the CLI and the sandbox run a hub"}
            - {pkg: github.com/trellis-hub/trellis/spoke, desc: "only the CLI and the sandbox run a spoke"}
            - {pkg: github.com/trellis-hub/trellis/internal/cli, desc: the CLI sits above the hub}
            - {pkg: github.com/trellis-hub/trellis/internal/sandbox, desc: simulators stay out of production code}
        no-lost-errors:
          deny:
            - {pkg: k8s.io/client-go/util/retry, desc: "it drops a context's error; use internal/retry"}
        no-fake-clients:
          deny:
            - {pkg: sigs.k8s.io/controller-runtime/pkg/client/fake, desc: test on a real API server}
            - {pkg: k8s.io/client-go/kubernetes/fake, desc: test on a real API server}

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
