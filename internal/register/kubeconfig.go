package register

import (
	"context"
	"fmt"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// prove returns the kubeconfig to store, once it alone has led to the same cluster.
func (r *registration) prove(ctx context.Context, token string) ([]byte, error) {
	kubeconfig, err := selfContained(r.Shoot.Name, r.From.Cluster, token)
	if err != nil {
		return nil, r.inCluster(err)
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, r.inCluster(err)
	}
	config.Timeout = r.From.Config.Timeout
	id, err := rootaccount.Identify(ctx, config)
	if err != nil {
		return nil, r.inCluster(fmt.Errorf("trying the hub's new token: %w", err))
	}
	if id != r.clusterID {
		return nil, r.inCluster(fmt.Errorf("with the hub's new token, %s leads to another cluster", config.Host))
	}
	return kubeconfig, nil
}

// selfContained copies only what says where the cluster is and how to trust it.
func selfContained(name string, from *clientcmdapi.Cluster, token string) ([]byte, error) {
	cluster := &clientcmdapi.Cluster{
		Server:                   from.Server,
		TLSServerName:            from.TLSServerName,
		CertificateAuthorityData: from.CertificateAuthorityData,
		InsecureSkipTLSVerify:    from.InsecureSkipTLSVerify,
		ProxyURL:                 from.ProxyURL,
	}
	if from.CertificateAuthority != "" {
		var err error
		if cluster.CertificateAuthorityData, err = os.ReadFile(from.CertificateAuthority); err != nil {
			return nil, fmt.Errorf("certificate-authority: %w", err)
		}
	}
	return clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{name: cluster},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	})
}
