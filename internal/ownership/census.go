package ownership

import (
	"math/bits"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Census is what the Leases tell somebody who is not a replica.
type Census struct {
	// Running and Silent are the replicas that do and do not renew their Leases, sorted.
	Running, Silent []string

	served shardSet
}

// TakeCensus leaves it to the caller to say whether a Lease is being renewed.
func TakeCensus(leases []coordinationv1.Lease, renewed func(*coordinationv1.Lease) bool) Census {
	var census Census
	listed := new(roster).next(leases, time.Time{}, time.Time{}, 0)
	for identity, known := range listed.replicas {
		if known.lease == nil || !renewed(known.lease) {
			census.Silent = append(census.Silent, identity)
			continue
		}
		census.Running = append(census.Running, identity)
		census.served |= listed.naming(identity)
	}
	slices.Sort(census.Running)
	slices.Sort(census.Silent)
	return census
}

// Shards returns how many of all shards a running replica holds.
func (c Census) Shards() (served, all int) { return bits.OnesCount64(uint64(c.served)), Shards }

// Serves reports whether a running replica has a shoot.
func (c Census) Serves(shoot types.NamespacedName) bool { return c.served.has(shardOf(shoot)) }
