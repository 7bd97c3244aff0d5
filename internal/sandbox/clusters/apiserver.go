package clusters

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// egressConfig sends all that an API server addresses to a Service, Pod or node
// to a socket that does not exist. A chart's webhook or APIService then fails at
// once, and never dials a cluster IP, which may be a real host on this network.
const egressConfig = `apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
- name: cluster
  connection:
    proxyProtocol: HTTPConnect
    transport:
      uds:
        udsName: the-sandbox-has-no-cluster-network
`

func (c *Cluster) startAPIServer(ctx context.Context) error {
	if err := writeFile(c.file(egressFile), []byte(egressConfig)); err != nil {
		return err
	}
	auditArgs, err := c.prepareAudit()
	if err != nil {
		return err
	}
	clients, err := kubernetes.NewForConfig(c.Config())
	if err != nil {
		return err
	}
	c.apiServer, err = c.host.run(c.Name+"-apiserver", c.host.programs.APIServer, append(c.apiServerArgs(), auditArgs...))
	if err != nil {
		return err
	}
	err = await(ctx, c.apiServer, func(ctx context.Context) error {
		if err := clients.RESTClient().Get().AbsPath("/readyz").MaxRetries(0).Do(ctx).Error(); err != nil {
			return err
		}
		_, err := clients.CoreV1().Namespaces().Get(ctx, metav1.NamespaceDefault, metav1.GetOptions{})
		return err
	})
	// The log is the only place where the server tells this failure from others.
	if err != nil && strings.Contains(c.apiServer.Tail(), syscall.EADDRINUSE.Error()) {
		return fmt.Errorf("%w: %w", errPortTaken, err)
	}
	return err
}

func (c *Cluster) apiServerArgs() []string {
	var disabled []string
	if called := c.host.opts.AdmissionWebhooks || c.host.opts.PlatformWebhooks && c.Name == platformName; !called {
		disabled = append(disabled, "MutatingAdmissionWebhook", "ValidatingAdmissionWebhook")
	}
	if c.host.opts.SkipControllers {
		// These wait for an account, and add a finalizer, that only a controller would see to.
		disabled = append(disabled, "ServiceAccount", "StorageObjectInUseProtection")
	}
	var extra []string
	if c.shoot {
		extra = c.host.opts.ShootFlags
	}
	return append([]string{
		"--bind-address=" + loopback,
		"--advertise-address=" + loopback,
		"--secure-port=" + strconv.Itoa(c.port),
		"--tls-cert-file=" + c.file(servingPairFile),
		"--tls-private-key-file=" + c.file(servingPairFile),
		"--client-ca-file=" + c.file(caCertFile),
		"--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=" + c.file(signingKeyFile),
		"--service-account-signing-key-file=" + c.file(signingKeyFile),
		"--etcd-servers=" + etcdClientURL,
		"--etcd-prefix=/" + c.etcdPrefix + "/registry",
		"--service-cluster-ip-range=10.96.0.0/16",
		"--egress-selector-config-file=" + c.file(egressFile),
		"--disable-admission-plugins=" + strings.Join(disabled, ","),
		"--allow-privileged",
		// The rest turns off background work that nothing here needs.
		"--endpoint-reconciler-type=none",
		"--enable-priority-and-fairness=false",
		"--etcd-count-metric-poll-period=0",
		"--etcd-db-metric-poll-interval=0",
		"--profiling=false",
	}, extra...)
}
