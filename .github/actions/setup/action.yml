name: Set up
description: Installs Go and micromamba, and restores the job's caches.
runs:
  using: composite
  steps:
    - id: go
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        check-latest: true
        # Its cache would be one for all jobs, which build with different flags.
        cache: false
    # With it, the servers and tools arrive in seconds instead of being compiled.
    - uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none
    - uses: actions/cache@v5
      with:
        path: |
          ~/go/pkg/mod
          ~/.cache/go-build
          ~/.cache/trellis
        key: ${{ github.job }}-${{ runner.os }}-${{ runner.arch }}-go${{ steps.go.outputs.go-version }}-${{ hashFiles('**/go.sum', 'internal/sandbox/binaries/**', '.ci/run', '.golangci.yml') }}
        restore-keys: ${{ github.job }}-${{ runner.os }}-${{ runner.arch }}-go${{ steps.go.outputs.go-version }}-
