package clusters

import (
	"errors"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// The sandbox's own users, as they appear in Write.User.
const (
	// AdminUser is the user of Cluster.Config and of the kubeconfig files.
	AdminUser = "sandbox-admin"
	// ControllerManagerUser makes all requests of kube-controller-manager.
	ControllerManagerUser = "system:kube-controller-manager"
	// SimulatorUser makes all requests of the workload simulator.
	SimulatorUser = "sandbox-workloads"
)

// credentials are what the clients of one cluster need.
type credentials struct {
	ca                            []byte
	admin, controllers, simulator keyPair
}

// prepareCredentials writes the keys that the servers read, and keeps those of an earlier start.
func (c *Cluster) prepareCredentials() error {
	ca, err := loadAuthority(c.file(caPairFile), c.Name)
	if err != nil {
		return err
	}
	_, signingErr := readOrCreate(c.file(signingKeyFile), keyutil.MakeEllipticPrivateKeyPEM)
	serving, servingErr := ca.servingPair()
	admin, adminErr := ca.adminPair(AdminUser)
	controllers, controllersErr := ca.adminPair(ControllerManagerUser)
	simulator, simulatorErr := ca.adminPair(SimulatorUser)
	if err := errors.Join(signingErr, servingErr, adminErr, controllersErr, simulatorErr); err != nil {
		return err
	}
	c.credentials = credentials{ca: ca.certPEM, admin: admin, controllers: controllers, simulator: simulator}
	return errors.Join(writeFile(c.file(caCertFile), ca.certPEM), writeFile(c.file(servingPairFile), serving.joined()))
}

func (c *Cluster) configFor(user keyPair) *rest.Config {
	return &rest.Config{
		Host:            "https://" + address(c.port),
		TLSClientConfig: rest.TLSClientConfig{CAData: c.credentials.ca, CertData: user.cert, KeyData: user.key},
		QPS:             -1,
	}
}

// writeKubeconfig names every entry after the cluster, so that the files can be merged.
func (c *Cluster) writeKubeconfig(path string, user keyPair) error {
	data, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{c.Name: {Server: c.Config().Host, CertificateAuthorityData: c.credentials.ca}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{c.Name: {ClientCertificateData: user.cert, ClientKeyData: user.key}},
		Contexts:       map[string]*clientcmdapi.Context{c.Name: {Cluster: c.Name, AuthInfo: c.Name}},
		CurrentContext: c.Name,
	})
	if err != nil {
		return err
	}
	return writeFile(path, data)
}
