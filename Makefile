export CGO_ENABLED ?= 0

TOOL := go tool -modfile=hack/tools/go.mod
GOLANGCI_LINT ?= golangci-lint

.PHONY: build run test e2e lint generate bench chaos

# Without VERSION, the binary takes its version from git.
build:
	go build $(if $(VERSION),-ldflags '-X github.com/trellis-hub/trellis/internal/cli.version=$(VERSION)') -o bin/trellis ./cmd/trellis

run: build
	bin/trellis sandbox --dir .sandbox --shoots 3 --demo examples/charts/hello

# The programs come first, so that a build from source counts against no test's deadline.
.PHONY: programs
programs:
	go run ./hack/programs

test: programs
	$(if $(RACE),CGO_ENABLED=1 go test -race,go test) ./...

e2e: build programs
	TRELLIS_BIN=$(CURDIR)/bin/trellis go test -tags e2e -count=1 -parallel 4 -timeout 25m ./e2e/...

FAULTS ?= 200
SEED ?= 1
chaos: build programs
	TRELLIS_BIN=$(CURDIR)/bin/trellis go test -tags e2e -count=1 -timeout 0 -v -run '^TestChaos$$' ./e2e -faults $(FAULTS) -seed $(SEED)

# The linter's cache holds absolute paths, so checkouts that share one report each other's files.
lint:
	go vet -tags e2e ./...
	GOLANGCI_LINT_CACHE="$${XDG_CACHE_HOME:-$$HOME/.cache}/trellis/lint$(CURDIR)" $(GOLANGCI_LINT) run

generate:
	$(TOOL) controller-gen object paths=./api/... paths=./internal/metal
	$(TOOL) controller-gen crd paths=./api/bosh/... paths=./api/fleet/... paths=./api/infrastructure/... paths=./api/install/... paths=./api/services/... output:crd:dir=internal/crds
	$(TOOL) controller-gen crd paths=./api/extensions/... output:crd:dir=internal/crds/shoot
	@mkdir -p bin
	$(TOOL) controller-gen rbac:roleName=unset $(patsubst %,paths=./%/...,hub spoke controllers internal) output:rbac:stdout >bin/roles.yaml
	go run ./hack/rbac <bin/roles.yaml
	cp internal/audit/policy.yaml charts/trellis-hub/policy.yaml
	rm -f internal/cli/doctor/rules/*.yaml && cp $(patsubst %,charts/trellis-hub/rbac/%*.yaml,platform crds onboarding) internal/cli/doctor/rules
	go run ./hack/docs

bench: build
	go run ./hack/bench $(BENCHFLAGS)

# Records what a release stores and promises. A tagged version's snapshot is never written again.
.PHONY: snapshot
snapshot: programs
	@test -n '$(VERSION)' || { echo 'Name the coming release: make snapshot VERSION=v1.2.3' >&2; exit 1; }
	@test -z "$$(git tag --list '$(VERSION)')" || { echo '$(VERSION) is released, so its snapshot stays: name the next version' >&2; exit 1; }
	TRELLIS_SNAPSHOT='$(VERSION)' go test -count=1 -run '^TestSnapshot' ./internal/compat ./spoke
