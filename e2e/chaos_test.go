//go:build e2e

package e2e

import (
	"flag"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/charts/chartstest"
)

var (
	chaosFaults = flag.Int("faults", len(faultKinds), "how many faults TestChaos causes; each kind comes once before any comes again")
	chaosSeed   = flag.Uint64("seed", 1, "the seed of TestChaos's schedule")
)

const (
	faultsAtOnce = 4
	// Between checks, a round begins on a fleet that has not recovered from the last.
	roundsPerCheck = 5
	chaosTick      = 250 * time.Millisecond
)

// outages straddle a request's retries, a replica's term and the expiry of its Lease.
var outages = []time.Duration{time.Second, 2 * time.Second, 4 * time.Second, 12 * time.Second, 20 * time.Second}

// chaos is a fleet with two replicas, and what has been asked of it.
type chaos struct {
	*harness.Fleet
	t        *testing.T
	random   *rand.Rand
	replicas []*harness.Hub
	routes   []*harness.Route
	registry *chartstest.Registry
	tenant   tenant
	// deck holds the kinds of fault that are still to come in this cycle.
	deck []faultKind

	asked
	passwords passwordLog
}

func TestChaos(t *testing.T) {
	t.Parallel()
	c := newChaos(t)
	c.awaitConverged()
	caused := map[string]int{}
	for round, count := 1, 0; count < *chaosFaults; round++ {
		faults, outage := c.drawFaults(min(faultsAtOnce, *chaosFaults-count)), outages[c.random.IntN(len(outages))]
		t.Logf("round %d, for %s: %v", round, outage, faults)
		c.askForMore(round)
		for _, f := range faults {
			c.observeFor(time.Duration(c.random.IntN(400)) * time.Millisecond)
			f.begin()
			caused[f.kind]++
		}
		c.observeFor(outage)
		// Servers come back before what needs them.
		slices.SortStableFunc(faults, func(a, b fault) int { return a.rank - b.rank })
		for _, f := range faults {
			f.end()
		}
		c.restartReplicas()
		if count += len(faults); round%roundsPerCheck == 0 || count == *chaosFaults {
			c.awaitConverged()
			c.wantNothingLost()
		}
		if t.Failed() {
			t.Fatalf("seed %d failed by round %d", *chaosSeed, round)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(caused)) {
		t.Logf("%3d  %s", caused[kind], kind)
	}
	t.Logf("%d passwords kept, %d tokens refused after their revocation", c.passwords.count(), c.refused)
}

func newChaos(t *testing.T) *chaos {
	f := harness.Private(t, harness.Options{Shoots: 3, Onboarding: true, Unregistered: true})
	c := &chaos{
		Fleet: f, t: t, random: rand.New(rand.NewPCG(*chaosSeed, 0)), replicas: []*harness.Hub{f.Hub, f.NewHub(t, "other")},
		registry: chartstest.NewRegistry(t, chartstest.Options{TLS: true}), tenant: newTenant(t, f, "team"),
	}
	c.replicas[1].Start(t)
	for i, shoot := range f.Shoots {
		c.routes = append(c.routes, harness.NewRoute(t, shoot))
		c.register(i)
		f.AwaitReady(t, harness.Named[fleet.Shoot](harness.Namespace, shoot.Name))
		c.passwords.watch(t, shoot)
	}
	c.askForTheFirst()
	return c
}

// register is also how an operator replaces a credential.
func (c *chaos) register(i int) {
	name, kubeconfig := c.Shoots[i].Name, harness.WriteFile(c.t, "kubeconfig", string(c.routes[i].Kubeconfig(c.t)))
	c.MustTrellis(c.t, "register", name, "-n", harness.Namespace, "--from-kubeconfig", kubeconfig, "-l", "name="+name)
}

// observeFor is the schedule's clock, and waits for no result.
func (c *chaos) observeFor(span time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); time.Sleep(min(chaosTick, time.Until(end))) {
		c.observeTokens()
	}
}
