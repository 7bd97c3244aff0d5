package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/lookup"
)

// oldestKubernetes is the first with the admission policies that the chart and init make.
var oldestKubernetes = version.MajorMinor(1, 30)

// hubRouteTimeout is short, since the hub's address for a cluster may lead nowhere from here.
const hubRouteTimeout = 10 * time.Second

var errOnlyOnboarding = errors.New("it is an onboarding cluster")

func (e *exam) checkPlatform(_ context.Context, c *Check) { checkConnection(c, e.platform) }

func checkConnection(c *Check, to *cluster) {
	if to.down != nil {
		c.found(connectionFault(to))
		return
	}
	caller := ""
	if to.user.Username != "" {
		caller = ", as " + to.user.Username
	}
	c.looked("Kubernetes %s at %s%s", to.version.GitVersion, to.address(), caller)
	if running, err := version.ParseGeneric(to.version.GitVersion); err == nil && running.LessThan(oldestKubernetes) {
		c.found(Finding{Severity: Warning, Reason: "OldKubernetes",
			Message: fmt.Sprintf("The %s cluster runs Kubernetes %s, and Trellis needs %s.", to.role, to.version.GitVersion, oldestKubernetes), Fix: "Upgrade the cluster."})
	}
}

func connectionFault(to *cluster) Finding {
	where := fmt.Sprintf("The %s cluster at %s (context %q of %s)", to.role, to.address(), to.From.Name, to.From.File)
	if errors.Is(to.down, errOnlyOnboarding) {
		return Finding{Severity: Failed, Reason: "WrongCluster", Message: where + " has only the kinds for tenants, so it is an onboarding cluster.",
			Fix: "Choose the platform with --kubeconfig or --context, and give this one as --onboarding-kubeconfig."}
	}
	if apierrors.IsUnauthorized(to.down) || apierrors.IsForbidden(to.down) {
		return Finding{Severity: Failed, Reason: "Unauthorized", Message: where + " does not accept your credentials.", Fix: "Log in again, or get a new kubeconfig."}
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](to.down); untrusted {
		return Finding{Severity: Failed, Reason: "UntrustedServer", Message: fmt.Sprintf("%s is not the one that the kubeconfig trusts: %v.", where, causeOf(to.down)),
			Fix: "Get a kubeconfig with the cluster's present CA, or renew the server's certificate."}
	}
	return Finding{Severity: Failed, Reason: "Unreachable", Message: fmt.Sprintf("%s does not answer: %v.", where, causeOf(to.down)),
		Fix:      "Check that this is the context that you meant, that the cluster runs, and your route to it.",
		Commands: []string{to.command("kubectl", "config", "get-contexts")}}
}

func causeOf(err error) error {
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	return err
}

func (e *exam) checkOnboarding(_ context.Context, c *Check) {
	switch {
	case e.onboarding == e.platform && e.given != nil && !e.given.is(e.platform):
		c.found(Finding{Severity: Warning, Reason: "OnboardingUnused",
			Message: "The hub serves tenants on the platform, so nothing serves the cluster of --onboarding-kubeconfig.",
			Fix:     "Leave the flag out. Or, to move tenants there, run `trellis init` and set the chart's onboarding.kubeconfigSecret."})
		return
	case e.onboarding == e.platform:
		if e.available(c, e.platform, "the onboarding connection") {
			c.looked("the platform plays both roles")
		}
		return
	case e.onboarding == nil && e.given != nil:
		c.found(Finding{Severity: Failed, Reason: "WrongCluster",
			Message: "--onboarding-kubeconfig leads to the platform, and the hub serves tenants on another cluster.", Fix: "Give that cluster's kubeconfig."})
	case e.onboarding == nil:
		e.available(c, nil, "the onboarding connection")
	default:
		checkConnection(c, e.onboarding)
	}
	e.tryHubsKubeconfig(c)
}

// hubsKubeconfig returns the Secret with the hub's own way to a separate onboarding cluster, or nil.
func (e *exam) hubsKubeconfig(ctx context.Context) (*corev1.Secret, error) {
	if !e.hub.separateOnboarding || e.hub.onboardingSecret == "" || e.platform.down != nil {
		return nil, nil
	}
	return lookup.Find[corev1.Secret](ctx, e.platform, client.ObjectKey{Namespace: common.HubNamespace, Name: e.hub.onboardingSecret})
}

// connectAsHub sends the hub's token only where the hub sends it. It returns nil without such a Secret.
func (e *exam) connectAsHub(ctx context.Context) (*cluster, error) {
	secret, err := e.hubsKubeconfig(ctx)
	if secret == nil {
		return nil, err
	}
	config, err := kubeconfig.Parse(secret.Data[fleet.KubeconfigKey], nil)
	if err != nil {
		return nil, fmt.Errorf("its Secret %s cannot be used from here: %w", secret.Name, err)
	}
	timeout := hubRouteTimeout
	if e.RequestTimeout > 0 {
		timeout = min(timeout, e.RequestTimeout)
	}
	asHub, err := newCluster(roleOnboarding, Access{From: &kubeconfigfile.Context{Config: config}}, timeout, io.Discard)
	if err == nil {
		asHub.meet(ctx, nil)
	}
	return asHub, err
}

func (e *exam) tryHubsKubeconfig(c *Check) {
	const what = "the hub's own kubeconfig for the onboarding cluster"
	secret := common.HubNamespace + "/" + e.hub.onboardingSecret
	broken := func(reason, format string, args ...any) {
		c.found(Finding{Severity: Failed, Reason: reason, Message: fmt.Sprintf(format, args...),
			Fix:      "Prepare the onboarding cluster again with its administrator's kubeconfig, and restart the hub. Until then it serves no tenant.",
			Commands: append([]string{e.initCommand()}, e.restartHub()...)})
	}
	switch asHub, err := e.asHub(); {
	case err != nil:
		c.failedTo(what, err)
	case asHub == nil && e.hub.deployment != nil && e.hub.onboardingSecret != "":
		broken("HubKubeconfigMissing", "The hub's Pods mount the Secret %s, which does not exist.", secret)
	case asHub == nil:
	case apierrors.IsUnauthorized(asHub.down):
		broken("HubTokenRefused", "The onboarding cluster at %s refuses the hub's token, from the Secret %s.", asHub.address(), secret)
	case asHub.down != nil:
		c.skipped(Gap{What: what, Why: fmt.Sprintf("%s does not answer from here: %v", asHub.address(), causeOf(asHub.down)),
			Fix: "If only the hub has a route there, see its metric trellis_onboarding_up.", Prevented: true})
	case e.onboarding != nil && e.onboarding.id != "" && asHub.id != "" && !asHub.is(e.onboarding):
		c.found(Finding{Severity: Failed, Reason: "WrongCluster",
			Message: fmt.Sprintf("The hub serves tenants at %s, and --onboarding-kubeconfig leads to another cluster.", asHub.address()), Fix: "Give that cluster's kubeconfig."})
	default:
		c.looked("the hub's token works at %s", asHub.address())
	}
}
