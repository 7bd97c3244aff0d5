package kubeconfig

import (
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// WithToken returns a kubeconfig for the server of config that holds token and nothing else secret.
func WithToken(name string, config *rest.Config, token string) ([]byte, error) {
	return clientcmd.Write(single(name, ClusterOf(config), &clientcmdapi.AuthInfo{Token: token}))
}

// WithLogin returns a kubeconfig for the server of config that gets its token from kubelogin.
func WithLogin(name string, config *rest.Config, provider fleet.OIDCProvider) ([]byte, error) {
	args := []string{"oidc-login", "get-token", "--oidc-issuer-url=" + provider.IssuerURL, "--oidc-client-id=" + provider.ClientID}
	for _, scope := range provider.ExtraScopes {
		args = append(args, "--oidc-extra-scope="+scope)
	}
	return clientcmd.Write(single(name, ClusterOf(config), &clientcmdapi.AuthInfo{Exec: &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "kubectl", Args: args, InteractiveMode: clientcmdapi.IfAvailableExecInteractiveMode,
		InstallHint: "This kubeconfig needs kubectl and its plugin oidc-login, which is also called kubelogin.",
	}}))
}

// Renamed returns a kubeconfig of this package under another name, and with a default namespace.
func Renamed(data []byte, name, namespace string) ([]byte, error) {
	cluster, user, err := currentEntries(data)
	if err != nil {
		return nil, err
	}
	renamed := single(name, cluster, user)
	renamed.Contexts[name].Namespace = namespace
	return clientcmd.Write(renamed)
}

// ClusterOf returns how config finds and verifies its server, and nothing secret.
func ClusterOf(config *rest.Config) *clientcmdapi.Cluster {
	cluster := &clientcmdapi.Cluster{
		Server:                   config.Host,
		CertificateAuthorityData: config.CAData,
		TLSServerName:            config.ServerName,
		InsecureSkipTLSVerify:    config.Insecure,
	}
	if config.Proxy != nil {
		// A kubeconfig's proxy is the same for every request.
		if proxy, err := config.Proxy(nil); err == nil && proxy != nil {
			cluster.ProxyURL = (&url.URL{Scheme: proxy.Scheme, Host: proxy.Host}).String()
		}
	}
	return cluster
}
