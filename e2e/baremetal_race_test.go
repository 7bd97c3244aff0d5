//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	infrastructure "github.com/trellis-hub/trellis/api/infrastructure/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/metal"
)

// hostHistory judges every version that any host has had, and kills the hub at random changes of a consumer.
type hostHistory struct {
	*site
	events <-chan watch.Event
	random *rand.Rand
	hosts  map[string]*metal.BareMetalHost
	// served has the host of each machine that has ever had one.
	served map[string]string
	kills  int
}

// follow reads on until that many machines have had a host, and that many hosts are provisioned and free.
func (h *hostHistory) follow(t *testing.T, served, provisioned, free int) {
	t.Helper()
	want := fmt.Sprintf("%d served, %d provisioned, %d free", served, provisioned, free)
	for h.census() != want {
		select {
		case event := <-h.events:
			host, ok := event.Object.(*metal.BareMetalHost)
			if !ok {
				t.Fatalf("the watch has ended: %+v", event)
			}
			if h.judge(t, host) && h.random.IntN(12) == 0 {
				h.Hub.Kill()
				h.Hub.Start(t)
				h.kills++
			}
		case <-time.After(2 * time.Minute):
			t.Fatalf("the hosts stand still at %s, not %s", h.census(), want)
		}
	}
}

func (h *hostHistory) census() string {
	provisioned, free := 0, 0
	for _, host := range h.hosts {
		if describeHost(host) == freeHost {
			free++
		} else if host.Spec.Image != nil && host.Status.Provisioning.State == metal.StateProvisioned {
			provisioned++
		}
	}
	return fmt.Sprintf("%d served, %d provisioned, %d free", len(h.served), provisioned, free)
}

// judge reports whether the host's consumer has changed.
func (h *hostHistory) judge(t *testing.T, host *metal.BareMetalHost) bool {
	t.Helper()
	before, machine := h.hosts[host.Name], host.Consumer().Name
	h.hosts[host.Name] = host
	switch {
	case before == nil || before.Consumer() == host.Consumer():
		return false
	case !before.IsBlank():
		t.Fatalf("host %s has changed hands while it was %s", host.Name, describeHost(before))
	case machine == "":
		return true
	case before.Spec.ConsumerRef != nil:
		t.Fatalf("%s has taken host %s from %s", machine, host.Name, before.Consumer().Name)
	case h.served[machine] != "":
		t.Fatalf("%s has taken host %s after %s", machine, host.Name, h.served[machine])
	}
	h.served[machine] = host.Name
	return true
}

func TestBareMetalRace(t *testing.T) {
	t.Parallel()
	const hosts, machines = 10, 30
	s := newSite(t, 0)
	s.equip(t)
	// From the server's cache: an old etcd cannot tell a watch that it is up to date.
	events, err := s.Platform.Watch(t.Context(), &metal.BareMetalHostList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	harness.Check(t, err)
	defer events.Stop()
	history := &hostHistory{site: s, events: events.ResultChan(), random: rand.New(rand.NewPCG(7, 30)), hosts: map[string]*metal.BareMetalHost{}, served: map[string]string{}}

	for i := range hosts {
		s.addHost(t, fmt.Sprint("host-", i), "rack-a")
	}
	history.follow(t, 0, 0, hosts)
	s.addCluster(t)
	for i := range machines {
		s.addMachine(t, fmt.Sprint("machine-", i), "", "data")
	}
	// All start at this one change.
	s.reportInfrastructure(t)

	for served := hosts; served <= machines; served += hosts {
		history.follow(t, served, hosts, 0)
		var winners []client.Object
		for _, host := range history.hosts {
			machine := harness.Named[infrastructure.BareMetalMachine](siteNamespace, host.Consumer().Name)
			s.AwaitNotReady(t, machine, "WaitingForNode")
			harness.Check(t, sameAs("the host that "+machine.Name+" records", machine.Spec.Host.Name, host.Name))
			winners = append(winners, machine)
		}
		for _, machine := range winners {
			harness.Check(t, s.Platform.Delete(t.Context(), machine))
		}
	}
	history.follow(t, machines, 0, hosts)
	harness.Eventually(t, func() error {
		left := &infrastructure.BareMetalMachineList{}
		harness.Check(t, s.Platform.List(t.Context(), left))
		return sameAs("the number of machines", fmt.Sprint(len(left.Items)), "0")
	})
	if history.kills < 3 {
		t.Errorf("the seed kills the hub only %d times", history.kills)
	}
}
