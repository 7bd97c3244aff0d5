//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"syscall"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/trellis-hub/trellis/e2e/harness"
)

// fault is something that goes wrong with one target, for a while.
type fault struct {
	kind, target string
	begin, end   func()
	// rank orders the ends of faults, and in reverse their beginnings.
	rank int
}

func (f fault) String() string { return f.kind + " " + f.target }

const (
	needsNothing = iota
	needsThawedHubs
	needsServers
)

type faultKind func(c *chaos) fault

var faultKinds = []faultKind{
	func(c *chaos) fault {
		hub := c.someReplica()
		return fault{kind: "SIGKILL of a replica", target: hub.Identity, begin: hub.Kill, end: func() {}}
	},
	func(c *chaos) fault {
		hub := c.someReplica()
		// A replica that has just lost the lead is gone already.
		send := func(signal syscall.Signal) func() { return func() { _ = hub.Process().Signal(signal) } }
		return fault{kind: "SIGSTOP of a replica", target: hub.Identity, begin: send(syscall.SIGSTOP), end: send(syscall.SIGCONT)}
	},
	func(c *chaos) fault { return c.restartOf("the platform", c.Platform) },
	func(c *chaos) fault { return c.restartOf("the onboarding cluster", c.Onboarding) },
	func(c *chaos) fault { return c.restartOf("a shoot", c.Shoots[c.random.IntN(len(c.Shoots))]) },
	func(c *chaos) fault { return c.onRoute("a black-holed shoot", (*harness.Route).Silence) },
	func(c *chaos) fault { return c.onRoute("a shoot that answers 429", (*harness.Route).Throttle) },
	func(c *chaos) fault {
		delays := map[bool]time.Duration{true: time.Duration(500+c.random.IntN(6000)) * time.Millisecond}
		return c.onRoute("a slow shoot", func(route *harness.Route, on bool) { route.Delay(delays[on]) })
	},
	func(c *chaos) fault {
		return fault{kind: "a registry that is down", target: "charts", begin: func() { c.registry.SetDown(true) }, end: func() { c.registry.SetDown(false) }}
	},
	(*chaos).expiredCredential,
}

// drawFaults returns faults with different targets, in an order in which they can begin.
func (c *chaos) drawFaults(count int) (faults []fault) {
	for len(faults) < count {
		if len(c.deck) == 0 {
			c.deck = slices.Clone(faultKinds)
			c.random.Shuffle(len(c.deck), func(i, j int) { c.deck[i], c.deck[j] = c.deck[j], c.deck[i] })
		}
		drawn, placed := fault{}, false
		for try := 0; try < 20 && !placed; try++ {
			drawn = c.deck[0](c)
			placed = !slices.ContainsFunc(faults, func(other fault) bool { return other.target == drawn.target })
		}
		if !placed {
			break
		}
		faults, c.deck = append(faults, drawn), c.deck[1:]
	}
	slices.SortStableFunc(faults, func(a, b fault) int { return b.rank/needsServers - a.rank/needsServers })
	return faults
}

func (c *chaos) someReplica() *harness.Hub { return c.replicas[c.random.IntN(len(c.replicas))] }

func (c *chaos) restartOf(what string, cluster *harness.Cluster) fault {
	return fault{kind: "a restart of " + what, target: cluster.Name, rank: needsThawedHubs, begin: cluster.Stop, end: func() { harness.Check(c.t, cluster.Start(c.t.Context())) }}
}

func (c *chaos) onRoute(kind string, set func(*harness.Route, bool)) fault {
	i := c.random.IntN(len(c.Shoots))
	return fault{kind: kind, target: c.Shoots[i].Name, begin: func() { set(c.routes[i], true) }, end: func() { set(c.routes[i], false) }}
}

func (c *chaos) expiredCredential() fault {
	i := c.random.IntN(len(c.Shoots))
	shoot := c.Shoots[i]
	return fault{kind: "an expired credential", target: shoot.Name, rank: needsServers, end: func() { c.register(i) }, begin: func() {
		config, err := clientcmd.Load(storedKubeconfig(c.t, c.Fleet, harness.Namespace, shoot.Name))
		harness.Check(c.t, err)
		for _, user := range config.AuthInfos {
			user.Token = shoot.ExpiredToken(c.t)
		}
		expired, err := clientcmd.Write(*config)
		harness.Check(c.t, err)
		storeKubeconfig(c.t, c.Fleet, shoot.Name, expired)
	}}
}

// restartReplicas is the kubelet's part. The only end that a replica may choose is that of a deposed leader.
func (c *chaos) restartReplicas() {
	for _, hub := range c.replicas {
		select {
		case <-hub.Process().Done():
		default:
			continue
		}
		if process := hub.Process(); !process.Stopped() && !strings.Contains(process.Tail(), "leader election lost") {
			c.t.Fatal(process.ExitError())
		}
		hub.Start(c.t)
	}
}
