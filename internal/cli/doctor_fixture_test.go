package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/cli/doctor"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const installChart = "helm upgrade --install trellis-hub charts/trellis-hub -n trellis-system --create-namespace --disable-openapi-validation --set replicas=1"

func clientOf(t *testing.T, cluster *clusters.Cluster) client.Client {
	t.Helper()
	config := cluster.Config()
	config.QPS = -1
	c, err := client.New(config, client.Options{Scheme: scheme.New()})
	check(t, err)
	return c
}

// examination is one run of doctor.
type examination struct {
	doctor.Report
	code   int
	output string
}

func (s session) examine(args string) examination {
	s.t.Helper()
	var out, errOut strings.Builder
	var e examination
	e.code = run(s.t.Context(), append(strings.Fields("doctor -o json "+args), "--kubeconfig", s.kubeconfig), genericiooptions.IOStreams{Out: &out, ErrOut: &errOut})
	e.output = out.String() + errOut.String()
	if err := json.Unmarshal([]byte(out.String()), &e.Report); err != nil {
		s.t.Fatalf("trellis doctor %s: %v in:\n%s", args, err, e.output)
	}
	return e
}

// finding returns the one with a reason and, unless that is empty, an item, of which it keeps only that.
func (e examination) finding(reason, item string) (doctor.Finding, bool) {
	for _, c := range e.Checks {
		for _, f := range c.Findings {
			if i := slices.IndexFunc(f.Items, func(it doctor.Item) bool { return it.Name == item }); f.Reason == reason && i >= 0 {
				f.Items = f.Items[i : i+1]
				return f, true
			} else if f.Reason == reason && item == "" {
				return f, true
			}
		}
	}
	return doctor.Finding{}, false
}

func (e examination) results() string {
	var words []string
	for _, c := range e.Checks {
		words = append(words, c.Name+"="+string(c.Result))
	}
	return strings.Join(words, " ")
}

func (s session) awaitFinding(args, reason, item string) (finding doctor.Finding) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, func() error {
		e, found := s.examine(args), false
		if finding, found = e.finding(reason, item); !found || e.code != exitFindings {
			return fmt.Errorf("want %s %s and exit code 1, got %d and:\n%s", reason, item, e.code, e.output)
		}
		return nil
	})
	return finding
}

func (s session) awaitWell(args string) (e examination) {
	s.t.Helper()
	sandboxtest.Eventually(s.t, func() error {
		if e = s.examine(args); e.code != 0 || !e.Healthy {
			return fmt.Errorf("exit code %d:\n%s", e.code, e.output)
		}
		return nil
	})
	return e
}

// paste runs a finding's commands as they are printed, with a kubeconfig for FILE.
func (s session) paste(finding doctor.Finding, file string) {
	s.t.Helper()
	commands := slices.Clone(finding.Commands)
	for _, item := range finding.Items {
		commands = append(commands, item.Commands...)
	}
	if len(commands) == 0 {
		s.t.Fatalf("there is no command in %+v", finding)
	}
	// With no default cluster, a command works only if it names its own.
	session{t: s.t}.shell(strings.ReplaceAll(strings.Join(commands, "\n"), "FILE", file))
}

// shell runs a script at the top of the checkout, with stock kubectl and helm, and this test's binary as trellis.
func (s session) shell(script string) string {
	s.t.Helper()
	dir := s.t.TempDir()
	self, err := os.Executable()
	check(s.t, err)
	for name, path := range map[string]string{"trellis": self, "kubectl": sandboxtest.Kubectl(s.t), "helm": sandboxtest.Helm(s.t)} {
		check(s.t, os.Symlink(path, filepath.Join(dir, name)))
	}
	kubeconfig := s.kubeconfig
	if kubeconfig == "" {
		// Without a context that is broken, kubectl and helm would try localhost:8080.
		kubeconfig = writeFile(s.t, []byte("{kind: Config, apiVersion: v1, current-context: none}"))
	}
	cmd := exec.CommandContext(s.t.Context(), "/bin/sh", "-ec", script)
	cmd.Dir = "../.."
	cmd.Env = append(os.Environ(), "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"), "KUBECONFIG="+kubeconfig,
		"KUBECACHEDIR="+filepath.Join(dir, "cache"), "HELM_CACHE_HOME="+dir, "HELM_CONFIG_HOME="+dir, "HELM_DATA_HOME="+dir)
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s\n%v:\n%s", script, err, out)
	}
	return string(out)
}

func (s session) apply(yaml string) {
	s.t.Helper()
	s.shell("kubectl apply --validate=false -f " + writeFile(s.t, []byte(yaml)))
}

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(path, content, 0o600))
	return path
}

func named(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name}
}

// tokenOf returns one that lasts an hour.
func tokenOf(t *testing.T, cluster client.Client, namespace, account string) string {
	t.Helper()
	request := &authenticationv1.TokenRequest{}
	check(t, cluster.SubResource("token").Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: named(namespace, account)}, request))
	return request.Status.Token
}

func kubeconfigWith(t *testing.T, cluster *clusters.Cluster, token string) []byte {
	t.Helper()
	data, err := kubeconfig.WithToken("test", cluster.Config(), token)
	check(t, err)
	return data
}

// edit patches what change does to an object.
func edit(t *testing.T, c client.Client, object client.Object, change func()) {
	t.Helper()
	check(t, c.Get(t.Context(), client.ObjectKeyFromObject(object), object))
	before := object.DeepCopyObject().(client.Object)
	change()
	check(t, c.Patch(t.Context(), object, client.MergeFrom(before)))
}

func expectIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}
