package clusters

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"

	"k8s.io/client-go/rest"
)

// BootSpec describes a cluster whose address and keys were chosen elsewhere.
type BootSpec struct {
	Port int
	// CACert, CAKey and SigningKey, which signs tokens, are in PEM.
	CACert, CAKey, SigningKey []byte
	// Fresh discards what an earlier cluster on this port held. One under another CA is always discarded.
	Fresh bool
	// Simulator runs beside the other simulators, until its context ends.
	Simulator func(context.Context, *rest.Config) error
}

// Boot starts a further shoot, named metal-PORT, and returns once it is ready.
func (s *Set) Boot(ctx context.Context, spec BootSpec) (*Cluster, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped {
		return nil, errStopped
	}
	if err := checkFree(spec.Port); err != nil || s.booted[spec.Port] != nil {
		return nil, fmt.Errorf("%s is in use; choose another port", address(spec.Port))
	}
	c := newCluster(s.host, "metal-"+strconv.Itoa(spec.Port), true)
	c.port, c.simulator = spec.Port, spec.Simulator
	if err := c.adopt(spec); err != nil {
		return nil, err
	}
	if err := c.launch(ctx); err != nil {
		return nil, fmt.Errorf("start cluster %s: %w", c.Name, err)
	}
	s.booted[spec.Port] = c
	return c, nil
}

// adopt fills the state folder with the given keys.
func (c *Cluster) adopt(spec BootSpec) error {
	ca := keyPair{cert: spec.CACert, key: spec.CAKey}.joined()
	if earlier, _ := os.ReadFile(c.file(caPairFile)); spec.Fresh || !bytes.Equal(earlier, ca) {
		if err := c.forget(); err != nil {
			return err
		}
	}
	prefix, err := readOrCreate(c.file(etcdPrefixFile), func() ([]byte, error) { return []byte(c.Name + "-" + rand.Text()), nil })
	if err := errors.Join(err, writeFile(c.file(caPairFile), ca), writeFile(c.file(signingKeyFile), spec.SigningKey)); err != nil {
		return err
	}
	c.etcdPrefix = string(prefix)
	if err := c.prepareCredentials(); err != nil {
		return err
	}
	return c.writeKubeconfig(c.KubeconfigPath, c.credentials.admin)
}

// forget leaves the cluster's objects in etcd, under a prefix that no server will use again.
func (c *Cluster) forget() error {
	return errors.Join(os.RemoveAll(c.file("")), os.RemoveAll(c.KubeconfigPath), os.RemoveAll(c.auditPath()))
}

// Booted returns the cluster that Boot has started on a port, or nil.
func (s *Set) Booted(port int) *Cluster {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.booted[port]
}

// Discard ends a cluster that Boot has started, for good.
func (s *Set) Discard(c *Cluster) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.booted, c.port)
	c.close()
	return c.forget()
}
