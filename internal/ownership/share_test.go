package ownership

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// oneForEachShard finds shoots by trying names.
func oneForEachShard() (shoots [Shards]types.NamespacedName) {
	for i := range 20 * Shards {
		shoot := types.NamespacedName{Namespace: "default", Name: fmt.Sprint("shoot-", i)}
		shoots[shardOf(shoot)] = shoot
	}
	return shoots
}

var shoots = oneForEachShard()

// member is a replica whose requests can be held up, as by a freeze or a partition.
type member struct {
	*Share
	stop  func()
	frost sync.RWMutex
	next  http.RoundTripper
}

func (m *member) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(request)
	m.frost.RLock()
	defer m.frost.RUnlock()
	return response, err
}

func (m *member) owned() (set shardSet) {
	for shard, shoot := range shoots {
		if m.Owns(shoot) {
			set |= 1 << shard
		}
	}
	return set
}

type group struct {
	*testing.T
	config  *rest.Config
	mu      sync.Mutex
	members []*member
	// overlaps counts the times that a replica has taken a shard which another still owned.
	overlaps atomic.Int32
}

func (g *group) join(identity string) *member {
	m, config := &member{}, rest.CopyConfig(g.config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { m.next = next; return m })
	m.Share = &Share{
		Leases: kubernetes.NewForConfigOrDie(config).CoordinationV1().Leases(common.HubNamespace), Identity: identity, Address: identity + ":1",
		Timing: Timing{Renewal: 200 * time.Millisecond, Term: 3 * time.Second, Expiry: 4 * time.Second}, Logger: logr.Discard(),
	}
	m.OnChange(func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, other := range g.members {
			if other != m && m.owned()&other.owned() != 0 {
				g.overlaps.Add(1)
			}
		}
	})
	g.mu.Lock()
	defer g.mu.Unlock()
	g.members = append(g.members, m)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- m.Start(ctx) }()
	m.stop = sync.OnceFunc(func() { cancel(); must(g.T, <-ended) })
	g.Cleanup(m.stop)
	return m
}

// awaitShared waits until each of the members has just what is due to it among them.
func (g *group) awaitShared(members ...*member) {
	g.Helper()
	var identities []string
	for _, m := range members {
		identities = append(identities, m.Identity)
	}
	sandboxtest.Eventually(g, func() error {
		for shard, shoot := range shoots {
			for _, m := range members {
				owner := rendezvous(shard, identities)
				if m.Owns(shoot) != (owner == m.Identity) || owner != m.Identity && m.AddressOf(shoot) != owner+":1" {
					return fmt.Errorf("shard %d is due to %s; %s owns it: %t, and finds it at %q", shard, owner, m.Identity, m.Owns(shoot), m.AddressOf(shoot))
				}
			}
		}
		return nil
	})
}

func TestReplicasShareTheFleet(t *testing.T) {
	g := &group{T: t, config: sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}).Platform.Config()}
	g.config.QPS = -1
	admin := kubernetes.NewForConfigOrDie(g.config)
	_, err := admin.CoreV1().Namespaces().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}, metav1.CreateOptions{})
	must(t, err)
	leases := admin.CoordinationV1().Leases(common.HubNamespace)

	a, b := g.join("a"), g.join("B_with odd/name")
	g.awaitShared(a, b)
	c := g.join("c")
	g.awaitShared(a, b, c)

	// It gets no turn to notice, and its Lease is gone too, which must not shorten the wait.
	c.frost.Lock()
	must(t, leases.Delete(t.Context(), replicaLeaseName("c"), metav1.DeleteOptions{}))
	g.awaitShared(a, b)
	c.frost.Unlock()
	g.awaitShared(a, b, c)

	b.stop()
	g.awaitShared(a, c)

	c.frost.Lock()
	defer c.frost.Unlock()
	g.awaitShared(a)
	sandboxtest.Eventually(t, func() error {
		if list, err := leases.List(t.Context(), metav1.ListOptions{}); err != nil || len(list.Items) != Shards+1 {
			return errors.Join(err, fmt.Errorf("there are %d Leases", len(list.Items)))
		}
		return nil
	})
	if overlaps := g.overlaps.Load(); overlaps > 0 {
		t.Errorf("two replicas owned one shard %d times", overlaps)
	}
}

func TestANewReplicaMovesOnlyItsShare(t *testing.T) {
	replicas := []string{"trellis-hub-0"}
	for count := 2; count <= 8; count++ {
		added := fmt.Sprint("trellis-hub-", count-1)
		var moved shardSet
		for shard := range Shards {
			if before, after := rendezvous(shard, replicas), rendezvous(shard, append(replicas, added)); after == added {
				moved |= 1 << shard
			} else if after != before {
				t.Errorf("%s has moved shard %d from %s to %s", added, shard, before, after)
			}
		}
		if share := bits.OnesCount64(uint64(moved)); share == 0 || share > 2*Shards/count {
			t.Errorf("replica %d gets %d shards", count, share)
		}
		replicas = append(replicas, added)
	}
}

func TestHashesStayAsReleased(t *testing.T) {
	if shard, replica := shardOf(types.NamespacedName{Namespace: "default", Name: "eu-1"}), rendezvous(7, []string{"a", "b", "c", "d"}); shard != 10 || replica != "d" {
		t.Errorf("have shard %d and replica %s", shard, replica)
	}
}
