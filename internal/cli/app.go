package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
)

// app is what all commands share: the streams and kubectl's flags.
type app struct {
	genericiooptions.IOStreams

	kubeconfig, context, namespace string
	requestTimeout                 time.Duration
}

func (a *app) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.kubeconfig, "kubeconfig", "", "kubeconfig `file` of the platform cluster, or for a tenant the onboarding cluster (default: $KUBECONFIG, then ~/.kube/config)")
	flags.StringVar(&a.context, "context", "", "`name` of the kubeconfig context to use")
	flags.StringVarP(&a.namespace, "namespace", "n", "", "`namespace` of the Shoots, or of a tenant's claims (default: the context's)")
	flags.DurationVar(&a.requestTimeout, "request-timeout", 30*time.Second, "how long one request to a cluster may take")
}

// onPlatform runs work with a client of the platform cluster.
func (a *app) onPlatform(work func(*platform.Platform) error) error { return a.on("platform", work) }

// onOnboarding runs a tenant's work, with a client of the onboarding cluster.
func (a *app) onOnboarding(work func(*platform.Platform) error) error {
	return a.on("onboarding", func(p *platform.Platform) error {
		p.Tenant = true
		return work(p)
	})
}

func (a *app) on(role string, work func(*platform.Platform) error) error {
	if err := checkLabel("--namespace", a.namespace); err != nil {
		return err
	}
	from, err := a.findKubeconfig(role)
	if err != nil {
		return err
	}
	from.Namespace = cmp.Or(a.namespace, from.Namespace)
	p, err := platform.Connect(from, a.requestTimeout, a.ErrOut)
	if err != nil {
		return err
	}
	if err = work(p); meta.IsNoMatchError(err) && serves(p, "ShootClaim") && !serves(p, "Shoot") && !p.Tenant {
		return errors.New("this command is for operators, and the kubeconfig leads to the tenants' onboarding cluster: " +
			"choose the platform cluster with --kubeconfig or --context. As a tenant, use `trellis catalog` and `kubectl get trellis-tenant`")
	}
	return p.Explain(err)
}

func serves(p *platform.Platform, kind string) bool {
	_, err := p.RESTMapper().RESTMapping(fleet.GroupVersion.WithKind(kind).GroupKind())
	return err == nil
}

// shootName also takes NAMESPACE/NAME, which is how commands print a shoot, and then sets the namespace.
func (a *app) shootName(arg string) (string, error) {
	namespace, name, qualified := strings.Cut(arg, "/")
	switch {
	case !qualified:
		return arg, nil
	case len(validation.IsDNS1123Label(namespace))+len(validation.IsDNS1123Subdomain(name)) > 0:
		return "", fmt.Errorf("the shoot %q is neither NAME nor NAMESPACE/NAME", arg)
	case a.namespace != "" && a.namespace != namespace:
		return "", fmt.Errorf("the shoot %s is not in the namespace of -n %s", arg, a.namespace)
	}
	a.namespace = namespace
	return name, nil
}

// onShoot is onPlatform for a command whose argument is a shoot.
func (a *app) onShoot(arg string, work func(p *platform.Platform, name string) error) error {
	name, err := a.shootName(arg)
	if err != nil {
		return err
	}
	return a.onPlatform(func(p *platform.Platform) error { return work(p, name) })
}

func (a *app) findKubeconfig(role string) (*kubeconfigfile.Context, error) {
	from, err := kubeconfigfile.Find(a.kubeconfig, a.context)
	if errors.Is(err, kubeconfigfile.ErrNone) {
		return nil, fmt.Errorf("%w: name the %s cluster's with --kubeconfig or KUBECONFIG, or start one with `trellis sandbox`", err, role)
	}
	return from, err
}

// messages is where text for people goes: beside a program's output, never into it.
func (a *app) messages(format display.Format) io.Writer {
	if format == display.Text {
		return a.Out
	}
	return a.ErrOut
}

func (a *app) note(format string, args ...any) {
	display.Say(a.ErrOut, "Note: "+format, args...)
}

func noShoot(name, namespace string) error {
	return fmt.Errorf("there is no Shoot %q in namespace %s: `trellis status -A` lists them", name, namespace)
}

// tune makes a context of the user's follow the common flags.
func (a *app) tune(from *kubeconfigfile.Context) {
	from.Config.Timeout = a.requestTimeout
	from.Config.WarningHandler = rest.NewWarningWriter(a.ErrOut, rest.WarningWriterOptions{Deduplicate: true})
}

func (a *app) warnOfInsecure(from *kubeconfigfile.Context) {
	if from.Cluster.InsecureSkipTLSVerify {
		a.note("The kubeconfig has insecure-skip-tls-verify, so whoever answers at %s gets the token.", from.Config.Host)
	}
}
