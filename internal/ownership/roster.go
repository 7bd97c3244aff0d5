package ownership

import (
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"

	"github.com/trellis-hub/trellis/internal/names"
)

const (
	// labelRole tells the Leases of replicas from those of shards.
	labelRole              = "trellis.dev/lease"
	roleReplica, roleShard = "replica", "shard"
	annotationAddress      = "trellis.dev/peer-address"
)

func replicaLeaseName(identity string) string {
	return names.Suffixed("trellis-replica-"+identity, identity)
}

func shardLeaseName(shard int) string { return fmt.Sprintf("trellis-shard-%02d", shard) }

// holderOf is empty for a Lease that is free or missing.
func holderOf(lease *coordinationv1.Lease) string {
	if lease == nil {
		return ""
	}
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

// roster is one listing of the Leases. It compares no clocks: a replica is dead once this one has seen its Lease stand still for long enough.
type roster struct {
	shards   [Shards]*coordinationv1.Lease
	replicas map[string]*replica
}

type replica struct {
	// lease is nil for a replica that only a shard names. It may work on for a term after its Lease was deleted.
	lease *coordinationv1.Lease
	since time.Time
	dead  bool
}

func (r *replica) version() string {
	if r.lease == nil {
		return ""
	}
	return r.lease.ResourceVersion
}

// next takes in a listing. Both times err toward waiting longer.
func (r *roster) next(leases []coordinationv1.Lease, asked, answered time.Time, expiry time.Duration) *roster {
	now, byName := &roster{replicas: map[string]*replica{}}, map[string]*coordinationv1.Lease{}
	for i := range leases {
		lease := &leases[i]
		if byName[lease.Name] = lease; lease.Name == replicaLeaseName(holderOf(lease)) {
			now.replicas[holderOf(lease)] = &replica{lease: lease}
		}
	}
	for shard := range Shards {
		now.shards[shard] = byName[shardLeaseName(shard)]
		if holder := holderOf(now.shards[shard]); holder != "" && now.replicas[holder] == nil {
			now.replicas[holder] = &replica{}
		}
	}
	for identity, seen := range now.replicas {
		seen.since = answered
		if known := r.replicas[identity]; known != nil && known.version() == seen.version() {
			seen.since = known.since
		}
		seen.dead = asked.Sub(seen.since) > expiry
	}
	return now
}

// dueTo returns the shards that a replica should have.
func (r *roster) dueTo(identity string) (due shardSet) {
	var candidates []string
	for candidate, known := range r.replicas {
		if known.lease != nil && !known.dead {
			candidates = append(candidates, candidate)
		}
	}
	for shard := range Shards {
		if rendezvous(shard, candidates) == identity {
			due |= 1 << shard
		}
	}
	return due
}

// naming returns the shards whose Leases name a replica.
func (r *roster) naming(identity string) (named shardSet) {
	for shard, lease := range r.shards {
		if holderOf(lease) == identity {
			named |= 1 << shard
		}
	}
	return named
}

// isFreeFor reports whether no other replica can still be working on a shard.
func (r *roster) isFreeFor(identity string, shard int) bool {
	holder := holderOf(r.shards[shard])
	return holder == "" || holder == identity || r.replicas[holder].dead
}

// remains returns the Leases of dead replicas that no shard names. To delete one sooner would start the wait anew.
func (r *roster) remains() (leases []*coordinationv1.Lease) {
	for identity, known := range r.replicas {
		if known.dead && !slices.ContainsFunc(r.shards[:], func(lease *coordinationv1.Lease) bool { return holderOf(lease) == identity }) {
			leases = append(leases, known.lease)
		}
	}
	return leases
}
