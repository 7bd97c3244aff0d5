//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

// killer holds each request to the Director for a moment, and kills the hub during some. Those still take effect.
type killer struct {
	hub    *harness.Hub
	random *rand.Rand
	// requests has each one that changes something, or that looks at a task.
	requests chan heldRequest
	// kills counts by method and first part of the path.
	kills map[string]int
}

type heldRequest struct {
	kind    string
	release chan struct{}
}

func (k *killer) intercept(r *http.Request) standin.Fault {
	first, _, _ := strings.Cut(r.URL.Path[1:], "/")
	if r.Method == http.MethodGet && first != "tasks" || r.URL.Path == "/oauth/token" {
		return standin.Pass
	}
	held := heldRequest{r.Method + " " + first, make(chan struct{})}
	select {
	case k.requests <- held:
		<-held.release
	case <-r.Context().Done():
	}
	return standin.Pass
}

// until kills the hub at the first request of each kind, where a task is most easily doubled, and at later ones by chance.
func (k *killer) until(t *testing.T, done func() error) {
	t.Helper()
	look, deadline := time.Tick(100*time.Millisecond), time.After(3*time.Minute)
	for {
		select {
		case request := <-k.requests:
			kill := k.kills[request.kind] == 0 || k.kills[request.kind] < 4 && k.random.IntN(4) == 0
			if kill {
				k.hub.Kill()
				k.kills[request.kind]++
			}
			close(request.release)
			if kill {
				k.hub.Start(t)
			}
		case <-look:
			if done() == nil {
				return
			}
		case <-deadline:
			t.Fatalf("after the kills %v: %v", k.kills, done())
		}
	}
}

func TestBOSHKills(t *testing.T) {
	t.Parallel()
	f := boshFleet(t, false)
	c := newVMCloud(t, f, demo.Director).register(t)
	k := &killer{f.Hub, rand.New(rand.NewPCG(8, 8)), make(chan heldRequest), map[string]int{}}
	defer c.Intercept(k.intercept)()
	tenants := map[*bosh.Deployment]tenant{}
	for _, name := range []string{"team-a", "team-b", "team-c"} {
		n := newTenant(t, f, name)
		tenants[n.applyZooKeeper(t, demo.Director)] = n
	}
	allReady := func() (err error) {
		for d, n := range tenants {
			err = errors.Join(err, harness.Refresh(t, n, d), sameAs(fmt.Sprint(d.Namespace, d.Status.Conditions), d.Status.IsTrue(common.ConditionReady, d.Generation), true))
		}
		return err
	}

	k.until(t, allReady)
	for d, n := range tenants {
		n.patch(t, d, `{"spec": {"replicas": 4}}`)
	}
	k.until(t, allReady)
	for _, n := range tenants {
		deleteNamespace(t, f, n)
	}
	k.until(t, func() error { return sameAs(fmt.Sprint("the length of ", c.Leftovers()), len(c.Leftovers()), 1) })

	for d := range tenants {
		harness.Check(t, sameAs("the tasks of "+d.Namespace, fmt.Sprint(c.tasks("create deployment", d), c.tasks("delete deployment", d)), "[done done] [done]"))
	}
	for _, description := range []string{"create release", "create stemcell", "delete release", "delete stemcell"} {
		harness.Check(t, sameAs("the tasks to "+description, fmt.Sprint(c.tasks(description, nil)), "[done]"))
	}
	t.Log("the kills:", k.kills)
}
