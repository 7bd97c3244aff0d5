package clusters

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"sync"

	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// The files in a cluster's state folder.
const (
	caPairFile                = "ca.pem"
	caCertFile                = "ca.crt"
	servingPairFile           = "serving.pem"
	signingKeyFile            = "service-accounts.key"
	portFile                  = "port"
	etcdPrefixFile            = "etcd-prefix"
	egressFile                = "egress.yaml"
	auditPolicyFile           = "audit-policy.yaml"
	controllersKubeconfigFile = "controller-manager.kubeconfig"
)

const portAttempts = 5

var errStopped = errors.New("the sandbox is stopped; start a new one on the same folder")

// Cluster is one Kubernetes control plane.
type Cluster struct {
	// Name is platform, onboarding, shoot-N with N from 1, or metal-PORT.
	Name string
	// KubeconfigPath is a self-contained kubeconfig with every right.
	KubeconfigPath string
	// PortChanged is true if the cluster resumed on a new port because its old one
	// was taken. Kubeconfigs stored before then need the new address.
	PortChanged bool

	host        *host
	shoot       bool
	port        int
	credentials credentials
	etcdPrefix  string
	simulator   func(context.Context, *rest.Config) error

	mu            sync.Mutex
	closed        bool
	apiServer     *process.Process
	controllers   *process.Process
	stopSimulator func()
	// auditStart is where the running API server's entries begin in the audit log.
	auditStart int64
}

func newCluster(h *host, name string, shoot bool) *Cluster {
	dir := h.dir.path
	if shoot {
		dir = filepath.Join(dir, "shoots")
	}
	return &Cluster{Name: name, KubeconfigPath: filepath.Join(dir, name+".kubeconfig"), host: h, shoot: shoot, etcdPrefix: name}
}

// Config returns a new client configuration with every right and no rate limit.
func (c *Cluster) Config() *rest.Config { return rest.CopyConfig(c.configFor(c.credentials.admin)) }

// Stop begins an outage: open connections break and new ones are refused.
// The cluster's controllers stop too, so that Start finds none in a back-off.
func (c *Cluster) Stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.halt()
}

// Start ends an outage, with the same address and data, and returns once the
// cluster is ready. It does nothing to a cluster that was not stopped.
func (c *Cluster) Start(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errStopped
	}
	if c.apiServer != nil {
		return nil
	}
	if err := checkFree(c.port); err != nil {
		return fmt.Errorf("restart cluster %s: %w: %w; end that program and try again", c.Name, errPortTaken, err)
	}
	if err := c.launch(ctx); err != nil {
		return fmt.Errorf("restart cluster %s at %s: %w", c.Name, address(c.port), err)
	}
	return nil
}

// boot starts the cluster for the first time in this process, on its old port if it can.
func (c *Cluster) boot(ctx context.Context) error {
	if err := c.prepareCredentials(); err != nil {
		return err
	}
	saved := readPort(c.file(portFile))
	err := errPortTaken
	if saved != 0 && checkFree(saved) == nil {
		c.port = saved
		err = c.launch(ctx)
	}
	for attempt := 0; errors.Is(err, errPortTaken) && attempt < portAttempts; attempt++ {
		if c.port, err = c.host.opts.choosePort(); err == nil {
			err = c.launch(ctx)
		}
	}
	if err != nil {
		return err
	}
	c.PortChanged = saved != 0 && saved != c.port
	return errors.Join(
		writeFile(c.file(portFile), []byte(strconv.Itoa(c.port))),
		c.writeKubeconfig(c.KubeconfigPath, c.credentials.admin),
	)
}

// launch leaves the cluster either ready or halted.
func (c *Cluster) launch(ctx context.Context) error {
	err := c.startAPIServer(ctx)
	if err == nil && !c.host.opts.SkipControllers {
		err = c.startControllers(ctx)
	}
	if err != nil {
		c.halt()
		return err
	}
	c.host.supervise(c.apiServer)
	if c.controllers != nil {
		c.host.supervise(c.controllers)
	}
	return nil
}

// halt kills rather than asks: these servers keep no data, and a graceful API
// server waits up to a minute for open watches.
func (c *Cluster) halt() {
	if c.stopSimulator != nil {
		c.stopSimulator()
	}
	for _, p := range []*process.Process{c.controllers, c.apiServer} {
		if p != nil {
			p.Kill()
		}
	}
	c.apiServer, c.controllers, c.stopSimulator = nil, nil, nil
}

func (c *Cluster) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.halt()
	c.closed = true
}

func (c *Cluster) file(name string) string { return filepath.Join(c.host.dir.state(), c.Name, name) }
