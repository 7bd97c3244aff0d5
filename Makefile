export CGO_ENABLED ?= 0

TOOL := go tool -modfile=hack/tools/go.mod

.PHONY: build generate

build:
	go build -o bin/trellis ./cmd/trellis

generate:
	$(TOOL) controller-gen object crd paths=./api/... output:crd:dir=internal/crds
