package binaries

import (
	"context"
	_ "embed" // for the pinned module
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// The module's name is below Cluster API's, which lets it import that one's internal packages.
var (
	//go:embed managers.mod
	managersModule string
	//go:embed managers.sum
	managersSums string
	//go:embed managers_main.go.txt
	managersMain string
)

const (
	clusterAPIModule = "sigs.k8s.io/cluster-api"
	// clusterAPIVersion is the one that managers.mod pins.
	clusterAPIVersion = "v1.14.2"
	managersLinkFlags = "-s -w -X " + clusterAPIModule + "/version.gitVersion=" + clusterAPIVersion
)

// managerFolders has each manager's name, and its folder in the module.
var managerFolders = []struct{ name, folder string }{
	{"core", "core"}, {"bootstrap", "bootstrap/kubeadm"}, {"controlplane", "controlplane/kubeadm"},
}

var clusterAPI = program{name: "cluster-api", goPackage: ".", versionArgs: []string{"version"}}

// Manager is one of Cluster API's.
type Manager struct {
	// Name is core, bootstrap or controlplane, and must be the program's first argument.
	Name    string
	Program string
	// Manifest is the path of the objects that upstream's release installs.
	Manifest string
}

// FindManagers is FindServers for Cluster API's core and kubeadm managers, which no package has.
func FindManagers(ctx context.Context, progress io.Writer) ([]Manager, error) {
	b := bundle{name: "managers", programs: []program{clusterAPI}}
	for _, m := range managerFolders {
		b.files = append(b.files, manifestName(m.name))
	}
	dir, err := find(ctx, b, progress, managersBuild{})
	if err != nil {
		return nil, err
	}
	var managers []Manager
	for _, m := range managerFolders {
		managers = append(managers, Manager{Name: m.name, Program: clusterAPI.in(dir), Manifest: filepath.Join(dir, manifestName(m.name))})
	}
	return managers, nil
}

func manifestName(manager string) string { return "cluster-api-" + manager + ".yaml" }

// managersBuild compiles the managers from their pinned module, and renders their manifests.
type managersBuild struct{}

func (managersBuild) name() string { return "source" }

func (managersBuild) pin(bundle) string {
	return fmt.Sprint(managersModule, managersMain, managersLinkFlags, mainEdits(""), eagerCache)
}

func (managersBuild) install(ctx context.Context, b bundle, w *workspace) error {
	module, err := newGoModule(w, managersModule, managersSums)
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.progress, "building %s from source, once; this can take 5 minutes\n", b)
	upstream, err := module.fetch(ctx, clusterAPIModule)
	if err != nil {
		return err
	}
	for _, m := range managerFolders {
		from := filepath.Join(upstream, m.folder)
		if err := errors.Join(copyMain(from, filepath.Join(w.dir, m.name)), renderManifest(from, filepath.Join(w.bin, manifestName(m.name)))); err != nil {
			return fmt.Errorf("prepare the %s manager: %w", m.name, err)
		}
	}
	if err := os.WriteFile(filepath.Join(w.dir, "main.go"), []byte(managersMain), 0o644); err != nil {
		return err
	}
	return module.build(ctx, clusterAPI.name, clusterAPI, managersLinkFlags)
}

// fetch returns the folder of a dependency.
func (m goModule) fetch(ctx context.Context, path string) (string, error) {
	if err := m.run(ctx, m.env, m.tool, "mod", "download", path); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, m.tool, "list", "-mod=readonly", "-m", "-f", "{{.Dir}}", path)
	cmd.Dir, cmd.Env = m.dir, append(cmd.Environ(), m.env...)
	dir, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("find the folder of %s: %w", path, err)
	}
	return strings.TrimSpace(string(dir)), nil
}

func copyMain(from, to string) error {
	source, err := os.ReadFile(filepath.Join(from, "main.go"))
	if err != nil {
		return err
	}
	adapted, err := adaptMain(string(source), filepath.Base(to))
	if err != nil {
		return err
	}
	return errors.Join(os.Mkdir(to, 0o755), os.WriteFile(filepath.Join(to, "main.go"), []byte(adapted), 0o644))
}

// renderManifest runs kustomize, which is what adds the contract labels, conversion and role aggregation.
func renderManifest(from, to string) error {
	objects, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), filepath.Join(from, "config", "default"))
	if err != nil {
		return err
	}
	manifest, err := objects.AsYaml()
	if err != nil {
		return err
	}
	return os.WriteFile(to, manifest, 0o644)
}
