package kubeconfig

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// Anonymous returns a configuration, without a credential, for a cluster entry that comes on its own.
func Anonymous(stored clientcmdv1.Cluster) (*rest.Config, error) {
	cluster, err := allowedCluster(&clientcmdapi.Cluster{
		Server:                   stored.Server,
		TLSServerName:            stored.TLSServerName,
		CertificateAuthority:     stored.CertificateAuthority,
		CertificateAuthorityData: stored.CertificateAuthorityData,
		InsecureSkipTLSVerify:    stored.InsecureSkipTLSVerify,
		ProxyURL:                 stored.ProxyURL,
	})
	if err != nil {
		return nil, err
	}
	return build(cluster, &clientcmdapi.AuthInfo{})
}

// Authenticate gives config the token or client certificate of a Secret, under the keys of Kubernetes' own Secret types.
func Authenticate(config *rest.Config, secret map[string][]byte) error {
	text, err := yamlfile.Text(secret[corev1.ServiceAccountTokenKey])
	if err != nil {
		return fmt.Errorf("token: %w", err)
	}
	token, certificate, key := strings.TrimSpace(string(text)), secret[corev1.TLSCertKey], secret[corev1.TLSPrivateKeyKey]
	switch {
	case strings.ContainsFunc(token, unicode.IsControl):
		return errors.New("token: it holds a line break or another control character")
	case len(certificate) > 0 || len(key) > 0:
		if _, err := tls.X509KeyPair(certificate, key); err != nil {
			return fmt.Errorf("tls.crt and tls.key: want a certificate and its key, in PEM: %w", err)
		}
	case token == "":
		return errors.New("want the key token, or the keys tls.crt and tls.key")
	}
	config.BearerToken, config.CertData, config.KeyData = token, certificate, key
	return nil
}
