package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/ownership"
)

// replicas is what the Leases say.
type replicas struct {
	ownership.Census
	// leader is empty if nobody renews that Lease.
	leader string
}

func (r *replicas) settled() bool {
	served, all := r.Shards()
	return served == all && r.leader != ""
}

// watchReplicas keeps looking for two renewals if something seems amiss. That outlasts
// a handover, and shows a hub to be running whose clock does not agree with this one.
func watchReplicas(ctx context.Context, platform client.Reader) (*replicas, error) {
	timing := ownership.DefaultTiming
	deadline, first := time.Now().Add(2*timing.Renewal+time.Second), map[string]time.Time{}
	renewed := func(lease *coordinationv1.Lease) bool {
		if lease.Spec.RenewTime == nil {
			return false
		}
		last := lease.Spec.RenewTime.Time
		if _, seen := first[lease.Name]; !seen {
			first[lease.Name] = last
		}
		return time.Since(last).Abs() < timing.Expiry || !last.Equal(first[lease.Name])
	}
	for {
		var leases coordinationv1.LeaseList
		if err := platform.List(ctx, &leases, client.InNamespace(common.HubNamespace)); err != nil {
			return nil, err
		}
		r := &replicas{Census: ownership.TakeCensus(leases.Items, renewed)}
		if i := slices.IndexFunc(leases.Items, func(l coordinationv1.Lease) bool { return l.Name == hubName }); i >= 0 && renewed(&leases.Items[i]) {
			r.leader = ptr.Deref(leases.Items[i].Spec.HolderIdentity, "")
		}
		if r.settled() || len(r.Running)+len(r.Silent) == 0 || time.Now().After(deadline) {
			return r, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(timing.Renewal / 4):
		}
	}
}

// hubIsDown is false if that is not known.
func (e *exam) hubIsDown() bool {
	r, err := e.replicas()
	return err == nil && len(r.Running) == 0
}

func (e *exam) checkHub(_ context.Context, c *Check) {
	const what = "whether a hub runs"
	if !e.available(c, e.platform, what) {
		return
	}
	r, err := e.replicas()
	if err != nil {
		c.failedTo(what, err)
		return
	}
	if len(r.Running) == 0 {
		c.looked("the Leases")
		c.found(e.noHub(), items(r.Silent, "its Lease stands still")...)
		return
	}
	served, all := r.Shards()
	c.looked("%s with %d of %d shards", display.Count(len(r.Running), "replica"), served, all)
	const takeover = "Replicas take over within 20 seconds, so look again. If it lasts, the hub's log says why they cannot write their Leases."
	if served < all {
		c.found(Finding{Severity: Failed, Reason: "UnownedShards", Fix: takeover, Commands: e.inspectHub(),
			Message: fmt.Sprintf("No running replica has %d of the %d shards, so nothing looks after their shoots.", all-served, all)}, items(r.Silent, "its Lease stands still")...)
	}
	if r.leader == "" {
		c.found(Finding{Severity: Failed, Reason: "NoLeader", Fix: takeover, Commands: e.inspectHub(), Message: "No replica leads, so rollouts, demand and claims stand still."})
	} else {
		c.looked("%s leads", r.leader)
	}
	if e.hub.unreadable != nil {
		c.failedTo("the hub's Deployment", e.hub.unreadable)
	} else if d := e.hub.deployment; d != nil && len(r.Running) < int(ptr.Deref(d.Spec.Replicas, 1)) {
		c.found(Finding{Severity: Warning, Reason: "ReplicasMissing", Fix: "Find out why the other Pods do not run.", Commands: e.inspectHub(),
			Message: fmt.Sprintf("The Deployment asks for %d replicas, and the Leases show %d: %s.", *d.Spec.Replicas, len(r.Running), strings.Join(r.Running, ", "))})
	}
}

func (e *exam) noHub() Finding {
	finding := Finding{Severity: Failed, Reason: "NoHub", Message: "No hub is running. What the shoots have keeps running, but nothing is installed, repaired, renewed or revoked."}
	switch d := e.hub.deployment; {
	case d == nil:
		finding.Fix = "Install the hub's chart, or start `trellis hub`. A hub with --leader-elect=false keeps no Leases, and cannot be seen."
	case ptr.Deref(d.Spec.Replicas, 1) == 0:
		finding.Fix, finding.Commands = "Its Deployment is scaled to 0. Scale it up.", []string{e.platform.kubectl("scale", "deployment", hubKey, "--replicas", "2")}
	default:
		finding.Fix, finding.Commands = "Find out why its Pods do not run.", e.inspectHub()
	}
	return finding
}

func items(names []string, detail string) (all []Item) {
	for _, name := range names {
		all = append(all, Item{Name: name, Detail: detail})
	}
	return all
}
