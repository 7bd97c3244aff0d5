package kubeconfigfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The auth-provider oidc, and advice for the retired ones.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// ErrNone means that the usual places hold no kubeconfig.
var ErrNone = errors.New("no kubeconfig found")

// Context is one context of a kubeconfig, ready for use.
type Context struct {
	// File is what messages call the kubeconfig.
	File string
	// Name is empty for a Pod's own account.
	Name      string
	Namespace string
	Config    *rest.Config
	// Cluster is the context's cluster as written, with paths made absolute.
	Cluster *clientcmdapi.Cluster
}

// Load returns a context of the file at path, or of stdin if path is "-". An
// empty name means the current context, or else the only one.
func Load(path, name string, stdin io.Reader) (*Context, error) {
	config, err := read(path, stdin)
	if err != nil {
		return nil, err
	}
	return choose(config, yamlfile.Name(path), name, rulesFor(path))
}

// Entry is a context, or why it cannot be used.
type Entry struct {
	Name    string
	Context *Context
	Err     error
}

// LoadAll returns every context of a file, by name. A broken one does not spoil the others.
func LoadAll(path string, stdin io.Reader) ([]Entry, error) {
	config, err := read(path, stdin)
	if err != nil {
		return nil, err
	}
	if len(config.Contexts) == 0 {
		return nil, fmt.Errorf("%s: there are no contexts", yamlfile.Name(path))
	}
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(config.Contexts)) {
		entry := Entry{Name: name, Err: fmt.Errorf("%s: a context has no name", yamlfile.Name(path))}
		if name != "" {
			entry.Context, entry.Err = choose(config, yamlfile.Name(path), name, rulesFor(path))
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func rulesFor(path string) *clientcmd.ClientConfigLoadingRules {
	if path == "-" {
		return nil
	}
	return &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}
}

// Find is Load with kubectl's defaults for an empty path: KUBECONFIG, then
// ~/.kube/config, then the account of the Pod that this process runs in.
func Find(path, name string) (*Context, error) {
	if path != "" {
		return Load(path, name, nil)
	}
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.MigrationRules = nil
	config, err := readMerged(rules.Precedence)
	if err != nil {
		return nil, err
	}
	files := strings.Join(rules.Precedence, ", ")
	if !clientcmdapi.IsConfigEmpty(config) {
		return choose(config, files, name, rules)
	}
	inCluster, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) || name != "" {
		return nil, fmt.Errorf("%w in %s", ErrNone, files)
	}
	if err != nil {
		return nil, fmt.Errorf("%w in %s, and this Pod has no account: %w", ErrNone, files, err)
	}
	namespace, _, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(&clientcmd.ClientConfigLoadingRules{}, &clientcmd.ConfigOverrides{}).Namespace()
	return &Context{File: "the Pod's account", Namespace: namespace, Config: inCluster}, err
}

// choose takes rules so that an auth-provider can save a refreshed token, as under kubectl.
func choose(config *clientcmdapi.Config, file, name string, rules *clientcmd.ClientConfigLoadingRules) (*Context, error) {
	name, err := contextName(config, name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	entry := config.Contexts[name]
	cluster := config.Clusters[entry.Cluster]
	if cluster == nil {
		return nil, fmt.Errorf("%s: context %q names the cluster %q, which is not under clusters", file, name, entry.Cluster)
	}
	if entry.AuthInfo != "" && config.AuthInfos[entry.AuthInfo] == nil {
		return nil, fmt.Errorf("%s: context %q names the user %q, which is not under users", file, name, entry.AuthInfo)
	}
	if cluster.Server == "" {
		return nil, fmt.Errorf("%s: cluster %q has no server", file, entry.Cluster)
	}
	config.CurrentContext = name
	restConfig, err := clientcmd.NewNonInteractiveClientConfig(*config, name, &clientcmd.ConfigOverrides{}, rules).ClientConfig()
	if err == nil {
		if rules == nil {
			restConfig.AuthConfigPersister = nowhere{}
		}
		// This parses the certificates, while the error can still name the file.
		_, err = rest.TransportFor(restConfig)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: context %q: %w", file, name, err)
	}
	return &Context{File: file, Name: name, Namespace: cmp.Or(entry.Namespace, metav1.NamespaceDefault), Config: restConfig, Cluster: cluster}, nil
}

func contextName(config *clientcmdapi.Config, asked string) (string, error) {
	all := slices.Sorted(maps.Keys(config.Contexts))
	name := cmp.Or(asked, config.CurrentContext)
	switch {
	case len(all) == 0:
		return "", errors.New("there are no contexts")
	case name == "" && len(all) == 1:
		return all[0], nil
	case name == "":
		return "", fmt.Errorf("current-context is not set; choose one of the contexts %s", strings.Join(all, ", "))
	case config.Contexts[name] == nil:
		return "", fmt.Errorf("there is no context %q; choose one of %s", name, strings.Join(all, ", "))
	}
	return name, nil
}

// nowhere drops the refreshed tokens of a kubeconfig that is not a file.
type nowhere struct{}

func (nowhere) Persist(map[string]string) error { return nil }

// ContextNames returns those of the file at path, or of kubectl's default files if path is empty.
func ContextNames(path string) ([]string, error) {
	paths := []string{path}
	if path == "" {
		paths = clientcmd.NewDefaultClientConfigLoadingRules().Precedence
	}
	config, err := readMerged(paths)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(config.Contexts)), nil
}
