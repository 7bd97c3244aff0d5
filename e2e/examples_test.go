//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// showroom is one API server without a hub, so nothing calls the addresses that examples make up.
type showroom struct{ env []string }

// exampleRules say how each file of examples is used. The first whose pattern matches gets
// what the pattern's group captures, once.
var exampleRules = []struct {
	pattern string
	use     func(showroom, *testing.T, string)
}{
	{`^(charts/[^/]+|extensions/[^/]+/chart)/((Chart|values)\.yaml|values\.schema\.json|templates/.+)$`, showroom.installChart},
	{`^(blueprints/[^/]+\.yaml)$`, showroom.useBlueprint},
	{`^(argocd/argocd-cm\.yaml)$`, showroom.patchArgoCD},
	{`^((?:bosh/[^/]+|crossplane|tenants|extensions/[^/]+/manifests)/[^/]+\.yaml)$`, showroom.applyFile},
	{`^(extensions/[^/]+)/([^/]+\.go|Dockerfile)$`, showroom.buildImage},
}

func TestExamples(t *testing.T) {
	t.Parallel()
	s := openShowroom(t)
	used := map[string]bool{}
	harness.Check(t, fs.WalkDir(os.DirFS("../examples"), ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		for _, rule := range exampleRules {
			if match := regexp.MustCompile(rule.pattern).FindStringSubmatch(file); match != nil {
				if example := match[1]; !used[example] {
					used[example] = true
					t.Run(example, func(t *testing.T) { rule.use(s, t, path.Join("examples", example)) })
				}
				return nil
			}
		}
		t.Errorf("no rule says how examples/%s is used", file)
		return nil
	}))

	t.Run("the objects that pages show", func(t *testing.T) {
		pages, err := filepath.Glob("../docs/*.md")
		harness.Check(t, err)
		var objects []string
		for _, page := range pages {
			objects = append(objects, slices.DeleteFunc(blocksOf(t, page, "yaml"), func(block string) bool {
				return !regexp.MustCompile(`^apiVersion: \w+\.trellis\.dev/`).MatchString(block)
			})...)
		}
		// They share names with the examples, whose fields cannot all change.
		s.kubectl(t, "", "delete", "--wait=false", "--all", "trellis").Must(t)
		s.kubectl(t, "", "create", "namespace", "fleet").Must(t)
		s.apply(t, strings.Join(objects, "---\n"), "--dry-run=server").Must(t)
	})
	t.Run("a misspelt field would be noticed", func(t *testing.T) {
		s.apply(t, strings.Replace(readExample(t, "examples/crossplane/crossplane.yaml"), "providers:", "provider:", 1)).MustFail(t, "provider")
	})
}

func openShowroom(t *testing.T) showroom {
	set := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true})
	s := showroom{[]string{"KUBECONFIG=" + set.Platform.KubeconfigPath}}
	for _, name := range []string{"KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		s.env = append(s.env, name+"="+t.TempDir())
	}
	clusterAPI := strings.TrimSpace(s.run(t, "go", "", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/cluster-api").Must(t).Stdout)
	create := []string{"create", "--validate=false", "-f", "internal/crds"}
	for _, file := range []string{
		"core/config/crd/bases/cluster.x-k8s.io_clusters.yaml",
		"core/config/crd/bases/cluster.x-k8s.io_machinedeployments.yaml",
		"controlplane/kubeadm/config/crd/bases/controlplane.cluster.x-k8s.io_kubeadmcontrolplanes.yaml",
		"bootstrap/kubeadm/config/crd/bases/bootstrap.cluster.x-k8s.io_kubeadmconfigtemplates.yaml",
	} {
		create = append(create, "-f", filepath.Join(clusterAPI, file))
	}
	s.kubectl(t, "", create...).Must(t)
	for _, namespace := range []string{"trellis-system", "trellis-extensions", "argocd"} {
		s.kubectl(t, "", "create", "namespace", namespace).Must(t)
	}
	// The server establishes them in order.
	harness.Eventually(t, func() error {
		served := s.kubectl(t, "", "api-resources", "-o", "name").Stdout
		return sameAs("whether the last CRD is served", strings.Contains(served, "kubeadmconfigtemplates."), true)
	})
	return s
}

// run starts at the repository's root, as the manual's commands do.
func (s showroom) run(t *testing.T, program, stdin string, args ...string) harness.Result {
	t.Helper()
	return harness.Run(t, harness.Command{Path: program, Args: args, Env: s.env, Dir: "..", Stdin: stdin})
}

func (s showroom) kubectl(t *testing.T, stdin string, args ...string) harness.Result {
	t.Helper()
	return s.run(t, sandboxtest.Kubectl(t), stdin, args...)
}

func (s showroom) apply(t *testing.T, manifests string, flags ...string) harness.Result {
	t.Helper()
	return s.kubectl(t, manifests, append([]string{"apply", "--server-side", "--validate=strict", "-f", "-"}, flags...)...)
}

func readExample(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", file))
	harness.Check(t, err)
	return string(content)
}

func (s showroom) applyFile(t *testing.T, file string) { s.apply(t, readExample(t, file)).Must(t) }

// installChart has the server play both the platform and a shoot.
func (s showroom) installChart(t *testing.T, chart string) {
	name := strings.ReplaceAll(chart, "/", "-")
	s.run(t, harness.Binary(t), "", "install", name, chart).Must(t)
	s.apply(t, s.run(t, sandboxtest.Helm(t), "", "template", name, chart, "--namespace", "default").Must(t).Stdout).Must(t)
}

func (s showroom) useBlueprint(t *testing.T, file string) {
	variables := map[string]string{
		"CLUSTER_NAME": strings.TrimSuffix(path.Base(file), ".yaml"), "ENDPOINT_HOST": "192.0.2.11",
		"IMAGE_URL": "https://images.example.org/node.qcow2", "IMAGE_CHECKSUM": "https://images.example.org/SHA256SUMS",
	}
	inspect := []string{"blueprint", "inspect", file}
	for name, value := range variables {
		inspect = append(inspect, "--var", name+"="+value)
	}
	harness.Contains(t, s.run(t, harness.Binary(t), "", inspect...).Must(t).Stdout, "Cluster "+variables["CLUSTER_NAME"], "workers: ")

	rendered, err := envsubst.Eval(readExample(t, file), func(name string) string { return variables[name] })
	harness.Check(t, err)
	// The Docker provider's CRDs are in no module that Trellis uses.
	objects := slices.DeleteFunc(strings.Split(rendered, "\n---\n"), func(object string) bool { return strings.Contains(object, "\nkind: Docker") })
	s.apply(t, strings.Join(objects, "\n---\n")).Must(t)
}

func (s showroom) patchArgoCD(t *testing.T, file string) {
	s.kubectl(t, "", "create", "configmap", "argocd-cm", "-n", "argocd", "--from-literal", "theirs=kept").Must(t)
	patched := s.kubectl(t, "", "patch", "configmap", "argocd-cm", "-n", "argocd", "--patch-file", file, "-o", "yaml").Must(t).Stdout
	harness.Contains(t, patched, "theirs: kept", "resource.customizations.health.install.trellis.dev_ControllerRegistration: |")
	s.apply(t, readExample(t, file)).Must(t)
}

// buildImage stands in for a container engine: the program must compile from what its Dockerfile copies.
// TestS3Example runs it.
func (s showroom) buildImage(t *testing.T, folder string) {
	var copied []string
	for _, match := range regexp.MustCompile(`(?m)^COPY ([^-].*) \S+$`).FindAllStringSubmatch(readExample(t, folder+"/Dockerfile"), -1) {
		copied = append(copied, strings.Fields(match[1])...)
	}
	compiled := s.run(t, "go", "", "list", "-export", "-deps", "-f", "{{if and .Module .Module.Main}}{{.ImportPath}}{{end}}", "./"+folder).Must(t).Stdout
	for needed := range strings.FieldsSeq(strings.ReplaceAll(compiled, "github.com/trellis-hub/trellis/", "")) {
		if !slices.ContainsFunc(copied, func(source string) bool { return strings.HasPrefix(needed+"/", source+"/") }) {
			t.Errorf("the Dockerfile copies %v, and the program needs %s", copied, needed)
		}
	}
}
