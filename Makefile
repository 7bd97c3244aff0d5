export CGO_ENABLED ?= 0

TOOL := go tool -modfile=hack/tools/go.mod

.PHONY: build run test compile-tests e2e lint generate bench chaos dist dist-test

# Without VERSION, the binary takes its version from git.
build:
	go build $(if $(VERSION),-ldflags '-X github.com/trellis-hub/trellis/internal/cli.version=$(VERSION)') -o bin/trellis ./cmd/trellis

# Without VERSION, git names it. Without PLATFORMS, such as linux/amd64,darwin/arm64, it builds all four.
dist:
	go run ./hack/dist -version "$$VERSION" -platforms "$$PLATFORMS"

dist-test: dist programs
	go test -tags e2e -count=1 -timeout 30m $(TESTFLAGS) ./hack/dist/check

run: build
	bin/trellis sandbox --dir .sandbox --shoots 3 --demo examples/charts/hello

# The programs come first, so that a build from source counts against no test's deadline.
.PHONY: programs
programs:
	go run ./hack/programs

GO_FOR_TESTS = $(if $(RACE),CGO_ENABLED=1 go $(1) -race,go $(1))

# The longest packages start first, so that none runs alone at the end.
test: programs
	$(call GO_FOR_TESTS,test) $(TESTFLAGS) ./spoke ./internal/release ./internal/sandbox/... ./...

compile-tests:
	$(call GO_FOR_TESTS,list) -export -test ./... >/dev/null

e2e: build programs
	TRELLIS_BIN=$(CURDIR)/bin/trellis go test -tags e2e -count=1 -parallel 4 -timeout 25m $(TESTFLAGS) ./e2e/...

FAULTS ?= 200
SEED ?= 1
chaos: build programs
	TRELLIS_BIN=$(CURDIR)/bin/trellis go test -tags e2e -count=1 -timeout 0 -v -run '^TestChaos$$' ./e2e -faults $(FAULTS) -seed $(SEED)

lint:
	go vet -tags e2e ./...
	hack/lint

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
	@test -n '$(UNRELEASED)' || test ! -d 'internal/compat/testdata/$(VERSION)' || { echo '$(VERSION) has a snapshot: name the next version, or add UNRELEASED=1 if nobody runs this one yet' >&2; exit 1; }
	TRELLIS_SNAPSHOT='$(VERSION)' go test -count=1 -run '^TestSnapshot' ./internal/compat ./spoke
