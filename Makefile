export CGO_ENABLED ?= 0

TOOL := go tool -modfile=hack/tools/go.mod

.PHONY: build run generate

# Without VERSION, the binary takes its version from git.
build:
	go build $(if $(VERSION),-ldflags '-X github.com/trellis-hub/trellis/internal/cli.version=$(VERSION)') -o bin/trellis ./cmd/trellis

run: build
	bin/trellis sandbox --dir .sandbox --shoots 3 --demo examples/charts/hello

generate:
	$(TOOL) controller-gen object crd paths=./api/... output:crd:dir=internal/crds
