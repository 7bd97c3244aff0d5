package hardware

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/kubeadm"
)

// rack knows which hosts have booted. It stores nothing: in a resumed sandbox they boot again from their user data.
type rack struct {
	client  client.Client
	set     *clusters.Set
	servers map[types.UID]server
	// planes are the running control planes, by port.
	planes map[int]*plane
}

type server struct {
	*kubeadm.Plan
	plane *plane
}

type plane struct {
	cluster  *clusters.Cluster
	kubelets *kubeadm.Kubelets
	// hosts counts its control-plane hosts, which all share the one API server.
	hosts int
}

func newRack(c client.Client, set *clusters.Set) *rack {
	return &rack{client: c, set: set, servers: map[types.UID]server{}, planes: map[int]*plane{}}
}

// runs reports whether a host has its image by the end of this round.
func runs(host *metal.BareMetalHost) bool {
	state := host.Status.Provisioning.State
	if !frozen(host) {
		state, _ = next(host)
	}
	return state == metal.StateProvisioned
}

// power shuts down the hosts that lose their image, and boots those that have one.
func (r *rack) power(ctx context.Context, hosts []*metal.BareMetalHost) (faults, error) {
	hosts = slices.DeleteFunc(slices.Clone(hosts), func(host *metal.BareMetalHost) bool { return !runs(host) })
	for uid := range r.servers {
		if !slices.ContainsFunc(hosts, func(host *metal.BareMetalHost) bool { return host.UID == uid }) {
			if err := r.shutDown(uid); err != nil {
				return nil, err
			}
		}
	}
	failed, plans := faults{}, map[types.UID]*kubeadm.Plan{}
	for _, host := range hosts {
		if _, booted := r.servers[host.UID]; booted || host.Spec.UserData == nil {
			continue
		}
		if plan, err := readPlan(ctx, r.client, host); err != nil {
			failed[host.UID] = err.Error()
		} else {
			plans[host.UID] = plan
		}
	}
	// Control planes come first, so that a resumed worker finds its cluster.
	for _, controlPlane := range []bool{true, false} {
		for _, host := range hosts {
			if plan := plans[host.UID]; plan != nil && plan.Node.ControlPlane == controlPlane {
				if err := r.boot(ctx, host, plan); err != nil {
					failed[host.UID] = err.Error()
				}
			}
		}
	}
	return failed, nil
}

func (r *rack) boot(ctx context.Context, host *metal.BareMetalHost, plan *kubeadm.Plan) error {
	first := host.Status.Provisioning.State == metal.StateProvisioning
	p := r.planes[plan.Port]
	if p == nil {
		if !plan.Node.ControlPlane || first && !plan.Init() {
			return fmt.Errorf("there is no cluster to join on port %d", plan.Port)
		}
		p = &plane{kubelets: kubeadm.NewKubelets()}
		var err error
		p.cluster, err = r.set.Boot(ctx, clusters.BootSpec{
			Port: plan.Port, CACert: plan.CACert, CAKey: plan.CAKey, SigningKey: plan.SigningKey, Fresh: first, Simulator: p.kubelets.Run,
		})
		if err != nil {
			return err
		}
		r.planes[plan.Port] = p
	}
	err := plan.CheckCA(p.cluster.Config().CAData)
	if err == nil && first {
		err = plan.Run(ctx, p.cluster.Config())
	}
	if err != nil {
		return errors.Join(err, r.endIfEmpty(plan.Port))
	}
	if plan.Node.ControlPlane {
		p.hosts++
	}
	r.servers[host.UID] = server{Plan: plan, plane: p}
	p.kubelets.Start(plan.Node)
	return nil
}

func (r *rack) shutDown(uid types.UID) error {
	s := r.servers[uid]
	delete(r.servers, uid)
	s.plane.kubelets.Stop(s.Node)
	if !s.Node.ControlPlane {
		return nil
	}
	s.plane.hosts--
	return r.endIfEmpty(s.Port)
}

func (r *rack) endIfEmpty(port int) error {
	p := r.planes[port]
	if p.hosts > 0 {
		return nil
	}
	delete(r.planes, port)
	return r.set.Discard(p.cluster)
}
