package registry

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/multicluster-runtime/pkg/multicluster"

	"github.com/trellis-hub/trellis/internal/ownership"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

type noControllers struct{}

func (noControllers) Engage(context.Context, multicluster.ClusterName, cluster.Cluster) error {
	return nil
}

// engaged returns a registry in which shoot has claimed and uses the stub's cluster.
func engaged(t *testing.T, shoot types.NamespacedName) (*Registry, *ownership.Sole, *Connection) {
	t.Helper()
	leader, endpoint := &ownership.Sole{}, Endpoint{Config: newStub(t).config()}
	r := New(scheme.New(), leader, logr.Discard())
	stopped := make(chan error)
	go func() { stopped <- r.Start(t.Context(), noControllers{}) }()
	t.Cleanup(func() { must(t, <-stopped) })
	leader.Set(true)

	await := func(want Observation) {
		sandboxtest.Eventually(t, func() error {
			if seen := r.Connect(t.Context(), shoot, endpoint); !seen.equal(want) {
				return fmt.Errorf("have %+v, want %+v", seen, want)
			}
			return nil
		})
	}
	await(Observation{ClusterID: "first", KubernetesVersion: "v1"})
	if _, err := r.Connection(shoot); !errors.Is(err, ErrNotConnected) {
		t.Fatalf("before its identity is admitted, the shoot gives %v", err)
	}
	r.Claim(shoot, "first")
	r.Admit(shoot, "first")
	await(Observation{ClusterID: "first", KubernetesVersion: "v1", Engaged: true})
	connection, err := r.Connection(shoot)
	must(t, err)
	return r, leader, connection
}

func TestALostShootIsClosedAtOnce(t *testing.T) {
	shoot := types.NamespacedName{Namespace: "n", Name: "a"}
	r, leader, connection := engaged(t, shoot)
	if found, err := r.Get(t.Context(), "n/a"); err != nil || found != connection {
		t.Errorf("the provider gives %v, %v", found, err)
	}
	leader.Set(false)
	if _, err := r.Get(t.Context(), "n/a"); !errors.Is(err, multicluster.ErrClusterNotFound) || connection.Context().Err() == nil {
		t.Errorf("the provider gives %v, and the connection's context %v", err, connection.Context().Err())
	}
}

func TestAClaimLastsWhileTheShootAcceptsTheCluster(t *testing.T) {
	shoot, rival := types.NamespacedName{Name: "a"}, types.NamespacedName{Name: "b"}
	r, _, connection := engaged(t, shoot)
	r.Retain(shoot, "first")
	if holder := r.Claim(rival, "first"); holder != shoot {
		t.Errorf("%s has taken the cluster", holder)
	}
	r.Retain(shoot, "second")
	if holder := r.Claim(rival, "first"); holder != rival {
		t.Errorf("%s still holds the cluster", holder)
	}
	sandboxtest.Eventually(t, func() error {
		if connection.Context().Err() == nil {
			return errors.New("the cluster is still in use")
		}
		return nil
	})
}
