package doctor

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/rootaccount"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	resourceShoots = "shoots.fleet.trellis.dev"

	fixRegister  = "Register each again, where FILE is the kubeconfig of its administrator. Labels and releases stay."
	fixJoinToken = "Make a new token, and run the helm command that this prints against the cluster."
)

// listShoots records the gap if they cannot be had.
func (e *exam) listShoots(c *Check, what string) ([]fleet.Shoot, bool) {
	if !e.available(c, e.platform, what) {
		return nil, false
	}
	shoots, err := e.shoots()
	if meta.IsNoMatchError(err) {
		c.skipped(Gap{What: what, Why: "the platform does not serve Shoots", Prevented: true})
	} else if err != nil {
		c.failedTo(what, err)
	}
	return shoots, err == nil
}

func (e *exam) checkShoots(_ context.Context, c *Check) {
	shoots, ok := e.listShoots(c, "the shoots")
	if !ok {
		return
	}
	r, unknown := e.replicas()
	var connected, judged, unattended int
	for i := range shoots {
		shoot := &shoots[i]
		switch {
		case shoot.DeletionTimestamp != nil:
			continue
		case unknown == nil && !r.Serves(client.ObjectKeyFromObject(shoot)):
			unattended++
		}
		judged++
		if verdict := state.OfConnection(shoot); verdict.State == state.Ready {
			connected++
		} else if !awaitsTenant(shoot, verdict) {
			finding, commands := e.diagnose(shoot, verdict)
			c.found(finding, Item{Name: client.ObjectKeyFromObject(shoot).String(), Detail: verdict.Message, Commands: commands})
		}
	}
	c.looked("%d of %s connected", connected, display.Count(judged, "shoot"))
	if unknown != nil && judged > 0 {
		c.failedTo("whether the shoots' status is up to date", unknown)
	} else if unattended > 0 {
		c.skipped(Gap{What: "the present state of " + display.Count(unattended, "shoot"), Why: "no running replica has them, so their status is the last that was reported", Prevented: true})
	}
}

// awaitsTenant is true of an import whose tenant has yet to run the join command. The hub keeps that token fresh.
func awaitsTenant(shoot *fleet.Shoot, verdict state.Verdict) bool {
	return isImported(shoot) && verdict.Reason == "AwaitingJoin"
}

func isImported(shoot *fleet.Shoot) bool { return state.TenancyOf(shoot) == fleet.TenancyImported }

// diagnose returns what shoots with this cause have in common, and the commands for this one.
func (e *exam) diagnose(shoot *fleet.Shoot, verdict state.Verdict) (Finding, []string) {
	failed := func(message, fix string) Finding {
		return Finding{Severity: Failed, Reason: verdict.Reason, Message: message, Fix: fix}
	}
	key := client.ObjectKeyFromObject(shoot)
	switch verdict.Reason {
	case "", "Connecting":
		return Finding{Severity: Warning, Reason: "Connecting", Message: "The hub has not yet reported on some shoots.", Fix: "Look again in a minute. If it lasts, check that a hub is running."}, nil
	case "Unreachable":
		return e.unreachable(shoot, verdict)
	case "Unauthorized":
		fix, commands := e.replaceCredential(shoot)
		return failed("Some shoots refuse the hub's credential.", fix), commands
	case "KubeconfigNotFound", "InvalidKubeconfig", "ReadOnlyCredential", "CredentialsNotFound", "InvalidCredentials":
		fix, commands := e.replaceCredential(shoot)
		return failed("The stored credential of some shoots is missing, or cannot be used.", fix), commands
	case "AwaitingJoin":
		return Finding{Severity: Warning, Reason: verdict.Reason, Message: "Some shoots wait for their spokes to join.",
			Fix: "Run the helm command that `trellis join-token` printed against each cluster. If that is lost, this prints another."}, e.joinToken(shoot)
	case "NotJoined", "JoinTokenExpired":
		return failed("Some shoots have neither a spoke nor a token that one could join with.", fixJoinToken), e.joinToken(shoot)
	case "JoinTokenSpent":
		return failed("A used join token was applied again to some shoots.", "Commit the Shoot that this prints, and run its helm command against the cluster."),
			e.joinToken(shoot, "--dry-run", "-o", "yaml")
	case "ClusterChanged":
		return failed("The address of some shoots leads to another cluster than before, so the hub writes nothing there.",
			"Mend the address. To accept the new cluster, which then gets the Shoot's releases, run the command in its message."), nil
	case "DuplicateCluster":
		return failed("Some Shoots stand for a cluster that another Shoot has.", "Delete the second Shoot. The cluster keeps what the first one installs."),
			[]string{e.platform.kubectl("delete", resourceShoots, key)}
	case "ConnectionTypeOff":
		return failed("Some shoots have a type of connection that the hub runs without.", "Start the hub with the flag in the message, or set the chart's enable or gateway.enabled."), nil
	}
	return failed("Some shoots are not connected.", "Follow each one's message."), []string{e.platform.kubectl("describe", resourceShoots, key)}
}

// networkFaults tell causes apart by Go's words for them, since a condition's message is all that the platform has.
var networkFaults = []struct {
	signs                []string
	reason, message, fix string
}{
	{[]string{"x509: ", "tls: "}, "UnreachableTLS", "TLS fails between the hub and some shoots.", "If a server's certificate has expired, renew it. If its CA or name has changed, store the new one."},
	{[]string{"lookup "}, "UnreachableDNS", "The hub cannot resolve the names of some shoots.", "Mend the DNS record, or the hub's resolver. If a cluster has moved, store its new address."},
	{[]string{"connection refused"}, "UnreachableRefused", "Nothing listens at the address of some shoots.", "Start the API server or its load balancer. If a cluster has moved, store its new address."},
	{[]string{"timeout", "Timeout", "deadline exceeded", "no route to host", "network is unreachable"}, "UnreachableTimeout", "Some shoots do not answer the hub.",
		"Check that each runs, and the firewalls and routes from the hub's Pods, with the chart's networkPolicy.egress. If a cluster has moved, store its new address."},
}

func (e *exam) unreachable(shoot *fleet.Shoot, verdict state.Verdict) (Finding, []string) {
	if shoot.Spec.Connection.Spoke != nil {
		return Finding{Severity: Failed, Reason: "UnreachableSpoke", Message: "The spokes of some shoots have no tunnel, or cannot reach their API servers.",
				Fix: "Read each spoke's log, where FILE is that cluster's kubeconfig. A spoke that has lost its key needs `trellis join-token NAME --rejoin`."},
			[]string{"kubectl logs deployment/trellis-spoke --tail 50 -n trellis-spoke --kubeconfig FILE"}
	}
	finding := Finding{Severity: Failed, Reason: verdict.Reason, Message: "The hub cannot reach some shoots.", Fix: "Mend what each message names."}
	for _, fault := range networkFaults {
		if slices.ContainsFunc(fault.signs, func(sign string) bool { return strings.Contains(verdict.Message, sign) }) {
			finding.Reason, finding.Message, finding.Fix = fault.reason, fault.message, fault.fix
			break
		}
	}
	finding.Fix += " The hub reconnects by itself."
	if shoot.Spec.Connection.Kubeconfig == nil {
		return finding, nil
	}
	finding.Fix += " Registering again stores the address and CA of the kubeconfig FILE."
	_, commands := e.replaceCredential(shoot)
	return finding, commands
}

// credentialOf names the Secret with the hub's credential for a shoot, if the platform has one.
func credentialOf(shoot *fleet.Shoot) (secret client.ObjectKey, stored bool) {
	secret.Namespace = shoot.Namespace
	switch connection := shoot.Spec.Connection; {
	case connection.Kubeconfig != nil:
		secret.Name = connection.Kubeconfig.SecretRef.Name
	case connection.ClusterAPI != nil:
		secret.Name = rootaccount.SecretNames(shoot.Name)[1]
	case connection.ClusterProfile != nil && connection.ClusterProfile.CredentialsRef != nil:
		secret.Name = connection.ClusterProfile.CredentialsRef.Name
	}
	return secret, secret.Name != ""
}

func (e *exam) replaceCredential(shoot *fleet.Shoot) (fix string, commands []string) {
	secret, stored := credentialOf(shoot)
	switch connection := shoot.Spec.Connection; {
	case connection.Kubeconfig != nil:
		args := []string{"register", shoot.Name, "--from-kubeconfig", "FILE", "-n", shoot.Namespace}
		if shoot.IsReadOnly() {
			args = append(args, "--read-only")
		}
		return fixRegister, []string{e.platform.command("trellis", args...)}
	case connection.ClusterAPI != nil:
		return "Delete the Secret, and the hub makes its account again from Cluster API's kubeconfig.", []string{e.platform.kubectl("delete", "secret", secret)}
	case connection.Spoke != nil:
		return "The spoke's account lacks its rights. Upgrade the release trellis-spoke in each cluster, which puts them back.", nil
	case stored:
		return "Put a new token, or tls.crt and tls.key, into the Secret.", []string{e.platform.kubectl("edit", "secret", secret)}
	}
	return "Give the identity of the hub's credential plugin cluster-admin in each cluster, or set credentialsRef.", nil
}
