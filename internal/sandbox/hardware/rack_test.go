package hardware_test

import (
	"net"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/metal"
)

func TestHostsBootFromUserDataAlone(t *testing.T) {
	dir := t.TempDir()
	s := openSite(t, dir)
	ports, err := s.set.EndpointPorts(1)
	check(t, err)
	port := ports[0]
	ca := newAuthority(t, port)
	const founder, worker, successor = "host-3", "host-1", "host-2"

	t.Log("a host says why it does not boot, and boots once that is mended")
	s.provision(t, founder)
	s.await(t, founder, metal.StateProvisioning, "read the user data")
	remote := ca
	remote.endpoint = "192.0.2.1:6443"
	s.setUserData(t, founder, remote.initData())
	s.await(t, founder, metal.StateProvisioning, "only ports of 127.0.0.1")
	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", ca.endpoint)
	check(t, err)
	s.setUserData(t, founder, ca.initData())
	s.await(t, founder, metal.StateProvisioning, "is in use")
	check(t, squatter.Close())
	s.await(t, founder, metal.StateProvisioned, "")

	t.Log("joining takes the cluster's CA, and a token that it knows")
	workload := s.workload(t, port)
	token := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "bootstrap-token-id"}, StringData: map[string]string{"token-secret": "right"}}
	check(t, workload.Create(t.Context(), token))
	s.setUserData(t, worker, newAuthority(t, port).initData())
	s.provision(t, worker)
	s.await(t, worker, metal.StateProvisioning, "has another CA")
	s.setUserData(t, worker, ca.joinData("id.wrong", false))
	s.await(t, worker, metal.StateProvisioning, "does not know the bootstrap token")
	s.setUserData(t, worker, ca.joinData("id.right", false))
	s.setUserData(t, successor, ca.joinData("id.right", true))
	s.provision(t, successor)
	awaitNodes(t, workload, "host-1=False host-2=False host-3=False")

	t.Log("the cluster outlives its founder, and resumes without it")
	s.deprovision(t, founder)
	awaitNodes(t, workload, "host-1=False host-2=False host-3=Unknown")
	s.stop()
	s = openSite(t, dir)
	workload = s.workload(t, port)
	check(t, workload.Get(t.Context(), client.ObjectKeyFromObject(token), token))
	check(t, workload.DeleteAllOf(t.Context(), &corev1.Node{}))
	awaitNodes(t, workload, "host-1=False host-2=False")

	t.Log("it ends with its last control-plane host, and the next one starts empty")
	s.deprovision(t, successor)
	if s.set.Booted(port) != nil {
		t.Fatal("the cluster still runs")
	}
	s.provision(t, founder)
	workload = s.workload(t, port)
	awaitNodes(t, workload, "host-3=False")
	if err := workload.Get(t.Context(), client.ObjectKeyFromObject(token), token); !apierrors.IsNotFound(err) {
		t.Errorf("reading a Secret of the earlier cluster: %v", err)
	}
}
