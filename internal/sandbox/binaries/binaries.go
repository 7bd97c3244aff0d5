// Package binaries finds or installs the programs that the sandbox and the tests run.
//
// They come from the first of these that has them all: the folder named by
// KUBEBUILDER_ASSETS, the cache, conda-forge if micromamba is on PATH, and a
// build from source. TRELLIS_CACHE_DIR moves the cache. Any number of processes
// may ask at once.
package binaries

import (
	"context"
	"io"
	"os"
	"path/filepath"
)

const (
	assetsEnv   = "KUBEBUILDER_ASSETS"
	cacheDirEnv = "TRELLIS_CACHE_DIR"
)

// Servers holds the absolute paths of a control plane's programs.
type Servers struct {
	Etcd              string
	APIServer         string
	ControllerManager string
}

// Clients holds the absolute paths of the stock command-line clients.
type Clients struct {
	Helm    string
	Kubectl string
}

// FindServers returns the control plane's programs, installing them if need be.
// It reports slow steps to progress, which may be nil.
func FindServers(ctx context.Context, progress io.Writer) (Servers, error) {
	dir, err := find(ctx, serverBundle, progress, condaForge{}, goBuild{})
	if err != nil {
		return Servers{}, err
	}
	return Servers{
		Etcd:              etcd.in(dir),
		APIServer:         apiServer.in(dir),
		ControllerManager: controllerManager.in(dir),
	}, nil
}

// FindClients is FindServers for helm and kubectl.
func FindClients(ctx context.Context, progress io.Writer) (Clients, error) {
	dir, err := find(ctx, clientBundle, progress, condaForge{}, goBuild{})
	if err != nil {
		return Clients{}, err
	}
	return Clients{Helm: helm.in(dir), Kubectl: kubectl.in(dir)}, nil
}

// find returns a folder that holds every program of the bundle.
func find(ctx context.Context, b bundle, progress io.Writer, sources ...source) (string, error) {
	if dir := os.Getenv(assetsEnv); dir != "" && b.completeIn(dir) {
		return filepath.Abs(dir)
	}
	if progress == nil {
		progress = io.Discard
	}
	root, err := cacheRoot()
	if err != nil {
		return "", err
	}
	return cache{root: root, sources: sources, progress: progress}.get(ctx, b)
}
