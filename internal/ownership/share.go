package ownership

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	apply "k8s.io/client-go/applyconfigurations/coordination/v1"
	leaseclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/metrics"
)

// +kubebuilder:rbac:roleName=platform,groups=coordination.k8s.io,namespace=trellis-system,resources=leases,verbs=get;list;create;update;patch;delete

const (
	fieldManager   = "trellis-ownership"
	parallelWrites = 16
)

// Timing is how fast replicas notice each other. Expiry exceeds Term by what clocks and requests in flight may take.
type Timing struct {
	// Renewal is the pace of renewals, and of looks at the others.
	Renewal time.Duration
	// Term is how long a replica works after a renewal, and Expiry how long the others wait for the next.
	Term, Expiry time.Duration
}

// DefaultTiming has a killed replica's shoots taken over within 20 seconds.
var DefaultTiming = Timing{Renewal: 2 * time.Second, Term: 10 * time.Second, Expiry: 15 * time.Second}

// Share is one replica's part of the fleet. Shoots hash to a fixed number of shards, each with a Lease
// that is written only when it changes hands, and holds for as long as its holder renews a Lease of its own.
type Share struct {
	Leases leaseclient.LeaseInterface
	// Identity may be that of a replica that has ended, but never of one that runs.
	Identity string
	// Address is where other replicas reach this one. It may be empty.
	Address string
	Timing  Timing
	Logger  logr.Logger

	audience
	term Term
	// held has the shards whose Leases this process has written in the present term.
	held    atomic.Uint64
	roster  atomic.Pointer[roster]
	renewed time.Time
}

// Owns reports whether this replica may touch a shoot at this instant.
func (s *Share) Owns(shoot types.NamespacedName) bool {
	// In this order, since a new term begins only once held is empty.
	return s.term.Left() > 0 && shardSet(s.held.Load()).has(shardOf(shoot))
}

// AddressOf returns where the replica is that has a shoot. It is empty if that is no other, or one without an address.
func (s *Share) AddressOf(shoot types.NamespacedName) string {
	r := s.roster.Load()
	if r == nil {
		return ""
	}
	holder := holderOf(r.shards[shardOf(shoot)])
	if known := r.replicas[holder]; holder != s.Identity && known != nil && known.lease != nil && !known.dead {
		return known.lease.Annotations[annotationAddress]
	}
	return ""
}

// Start takes part until ctx ends, and then hands its shards back.
func (s *Share) Start(ctx context.Context) error {
	s.roster.Store(&roster{})
	defer s.leave(context.WithoutCancel(ctx))
	for failing := false; ; {
		settled, err := s.round(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Logger.Error(err, "Cannot keep the Leases; the shoots are let go if that lasts")
		}
		wait := s.Timing.Renewal
		if failing = err != nil; !settled {
			wait /= 8
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

func (s *Share) round(ctx context.Context) (settled bool, _ error) {
	ctx, cancel := context.WithTimeout(ctx, s.Timing.Term/2)
	defer cancel()
	if err := s.renew(ctx); err != nil {
		return false, err
	}
	r, err := s.list(ctx)
	if err != nil {
		return false, err
	}
	due, named := r.dueTo(s.Identity), r.naming(s.Identity)
	// The shoots are closed before their Leases say that they are free.
	held := shardSet(s.held.Load()) & due & named
	s.hold(held)
	_, releaseErr := s.write(ctx, r, named&^due, "")

	var free shardSet
	for shard := range Shards {
		if r.isFreeFor(s.Identity, shard) {
			free |= 1 << shard
		}
	}
	taken, err := s.write(ctx, r, due&free&^held, s.Identity)
	s.hold(held | taken)
	for _, lease := range r.remains() {
		// Another replica may have been quicker.
		_ = s.Leases.Delete(ctx, lease.Name, metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &lease.ResourceVersion}})
	}
	return held|taken == due, errors.Join(releaseErr, err)
}

func (s *Share) renew(ctx context.Context) (err error) {
	sent := time.Now()
	due := sent.Sub(s.renewed) >= s.Timing.Renewal
	if due {
		lease := apply.Lease(replicaLeaseName(s.Identity), common.HubNamespace).
			WithLabels(map[string]string{labelRole: roleReplica}).WithAnnotations(map[string]string{annotationAddress: s.Address}).
			WithSpec(apply.LeaseSpec().WithHolderIdentity(s.Identity).WithRenewTime(metav1.NewMicroTime(sent)).WithLeaseDurationSeconds(max(int32(s.Timing.Expiry.Seconds()), 1)))
		_, err = s.Leases.Apply(ctx, lease, metav1.ApplyOptions{FieldManager: fieldManager, Force: true})
	}
	if s.term.Left() <= 0 {
		// Others may have taken any shard meanwhile, so each must be won again.
		s.hold(0)
	}
	if err != nil {
		return fmt.Errorf("renewing this replica's Lease: %w", err)
	}
	if due {
		s.renewed = sent
		s.term.Extend(sent, s.Timing.Term)
	}
	return nil
}

func (s *Share) list(ctx context.Context) (*roster, error) {
	asked := time.Now()
	// By name and not by label, which somebody could remove.
	list, err := s.Leases.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the Leases: %w", err)
	}
	r := s.roster.Load().next(list.Items, asked, time.Now(), s.Timing.Expiry)
	s.roster.Store(r)
	return r, nil
}

func (s *Share) hold(held shardSet) {
	if s.held.Swap(uint64(held)) != uint64(held) {
		count := bits.OnesCount64(uint64(held))
		s.announce()
		metrics.OwnedShards.Set(float64(count))
		s.Logger.Info("This replica's share has changed", "shards", count, "of", Shards)
	}
}

// write gives shards a holder, unless their Leases have changed since the roster, and returns those for which that worked.
func (s *Share) write(ctx context.Context, r *roster, which shardSet, holder string) (shardSet, error) {
	var written atomic.Uint64
	var writes errgroup.Group
	writes.SetLimit(parallelWrites)
	for shard, known := range r.shards {
		if !which.has(shard) {
			continue
		}
		writes.Go(func() (err error) {
			lease := ptr.To(ptr.Deref(known, coordinationv1.Lease{})).DeepCopy()
			lease.Name, lease.Labels = shardLeaseName(shard), map[string]string{labelRole: roleShard}
			lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: &holder, AcquireTime: new(metav1.NowMicro())}
			if known == nil {
				_, err = s.Leases.Create(ctx, lease, metav1.CreateOptions{FieldManager: fieldManager})
			} else {
				_, err = s.Leases.Update(ctx, lease, metav1.UpdateOptions{FieldManager: fieldManager})
			}
			if err == nil {
				written.Or(1 << shard)
			} else if !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
				return fmt.Errorf("writing Lease %s: %w", lease.Name, err)
			}
			return nil
		})
	}
	err := writes.Wait()
	return shardSet(written.Load()), err
}

func (s *Share) leave(ctx context.Context) {
	s.hold(0)
	ctx, cancel := context.WithTimeout(ctx, s.Timing.Term/2)
	defer cancel()
	r, err := s.list(ctx)
	if err == nil {
		_, err = s.write(ctx, r, r.naming(s.Identity), "")
		err = errors.Join(err, client.IgnoreNotFound(s.Leases.Delete(ctx, replicaLeaseName(s.Identity), metav1.DeleteOptions{})))
	}
	if err != nil {
		s.Logger.Error(err, "Could not hand the shoots back, so the other replicas wait for the Lease to expire")
	}
}
