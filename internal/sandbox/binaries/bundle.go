package binaries

import (
	"os"
	"path/filepath"
	"strings"
)

// program is one executable and the ways to get it.
type program struct {
	name      string
	condaSpec string
	goPackage string
	// versionArgs make it print its version and exit, without using the network.
	versionArgs []string
}

var (
	etcd              = program{"etcd", "etcd>=3.4.16,<3.7", "go.etcd.io/etcd/server/v3", []string{"--version"}}
	apiServer         = program{"kube-apiserver", "kubernetes-server=1.34", "k8s.io/kubernetes/cmd/kube-apiserver", []string{"--version"}}
	controllerManager = program{"kube-controller-manager", "kubernetes-server=1.34", "k8s.io/kubernetes/cmd/kube-controller-manager", []string{"--version"}}
	helm              = program{"helm", "kubernetes-helm=4", "helm.sh/helm/v4/cmd/helm", []string{"version"}}
	kubectl           = program{"kubectl", "kubernetes-client=1.34", "k8s.io/kubernetes/cmd/kubectl", []string{"version", "--client"}}

	serverBundle = bundle{name: "servers", programs: []program{etcd, apiServer, controllerManager}}
	clientBundle = bundle{name: "clients", programs: []program{helm, kubectl}}
)

func (p program) in(dir string) string { return filepath.Join(dir, p.name) }

// bundle is a set of programs that always come from the same source.
type bundle struct {
	name     string
	programs []program
	// files are data that come with the programs.
	files []string
}

func (b bundle) String() string {
	names := make([]string, len(b.programs))
	for i, p := range b.programs {
		names[i] = p.name
	}
	return strings.Join(names, ", ")
}

func (b bundle) completeIn(dir string) bool {
	for _, p := range b.programs {
		info, err := os.Stat(p.in(dir))
		if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			return false
		}
	}
	for _, name := range b.files {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}
