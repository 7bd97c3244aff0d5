package crossplane

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"
)

// The choice is kept on kube-system, which is there before Crossplane and
// after it, and lasts through a restart.
const crdFolderAnnotation = "sandbox.trellis.dev/crossplane-crds"

// UseCRDs makes a cluster's simulator prefer Crossplane's own CRD files to the
// built-in CRDs, from the next time that init runs. The files are named
// pkg.crossplane.io_*.yaml. They lie in dir, or in one subfolder for each major,
// named like v1.20.11.
func UseCRDs(ctx context.Context, config *rest.Config, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(dir); err != nil {
		return err
	}
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	namespace := corev1apply.Namespace(metav1.NamespaceSystem).WithAnnotations(map[string]string{crdFolderAnnotation: dir})
	_, err = clients.CoreV1().Namespaces().Apply(ctx, namespace, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	return err
}

// coreCRDs returns the built-in CRDs, each replaced by its file if the cluster has chosen one.
func (s *simulator) coreCRDs(ctx context.Context, major int) ([]*crd, error) {
	namespace, err := s.clients.CoreV1().Namespaces().Get(ctx, metav1.NamespaceSystem, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	crds := builtinCRDs(major)
	dir := namespace.Annotations[crdFolderAnnotation]
	if dir == "" {
		return crds, nil
	}
	files, err := crdFiles(dir, major)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dir, file))
		if err != nil {
			return nil, err
		}
		read := &crd{}
		if err := yaml.Unmarshal(data, read); err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		crds = append(slices.DeleteFunc(crds, func(c *crd) bool { return c.Name == read.Name }), read)
	}
	return crds, nil
}

func crdFiles(dir string, major int) ([]string, error) {
	const name = "pkg.crossplane.io_*.yaml"
	patterns := []string{name, fmt.Sprintf("v%d.*/%s", major, name)}
	for _, pattern := range patterns {
		if files, err := fs.Glob(os.DirFS(dir), pattern); err != nil || len(files) > 0 {
			return files, err
		}
	}
	return nil, fmt.Errorf("%s has no %s", dir, strings.Join(patterns, " or "))
}
