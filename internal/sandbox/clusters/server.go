package clusters

import (
	"context"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"
)

// Server is a further program that runs until the set stops.
type Server struct {
	// Name is also that of its log.
	Name string
	Path string
	Args []string
	// Ready passes once it serves.
	Ready func(context.Context) error
}

// StartServer returns once the server is ready. Like the clusters' own, it
// cannot outlive this process, and Failed reports its death.
func (s *Set) StartServer(ctx context.Context, server Server) error {
	p, err := s.host.run(server.Name, server.Path, server.Args)
	if err != nil {
		return err
	}
	if err := await(ctx, p, server.Ready); err != nil {
		p.Kill()
		return fmt.Errorf("start %s: %w", server.Name, err)
	}
	s.host.supervise(p)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.servers = append(s.servers, p)
	return nil
}

// ServingPairPath is a PEM file with a key, and a certificate for 127.0.0.1 from the cluster's CA.
func (c *Cluster) ServingPairPath() string { return c.file(servingPairFile) }

// SigningKeyPath is a PEM file with the key that signs the cluster's tokens.
func (c *Cluster) SigningKeyPath() string { return c.file(signingKeyFile) }

// KubeconfigAs writes a kubeconfig that has only a user's rights, and returns its path.
func (c *Cluster) KubeconfigAs(name, user string) (string, error) {
	config, err := clientcmd.LoadFromFile(c.KubeconfigPath)
	if err != nil {
		return "", err
	}
	config.AuthInfos[c.Name].Impersonate = user
	data, err := clientcmd.Write(*config)
	if err != nil {
		return "", err
	}
	path := c.file(name + ".kubeconfig")
	return path, writeFile(path, data)
}
