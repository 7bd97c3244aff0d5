package demo

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

const (
	// Director is the one that examples/bosh/tenant joins.
	Director = "main"
	// Downloads is the URL under which the stand-in has archives.
	Downloads = "https://downloads.example.org/bosh/"
)

// ZooKeeper returns a version of the examples' release. Its checksum is one hex digit, repeated.
func ZooKeeper(version, digit string) standin.Archive {
	peers := standin.Link{Name: "peers", Type: "zookeeper_peers"}
	return standin.Archive{Name: "zookeeper", Version: version, SHA1: strings.Repeat(digit, 40), Commit: strings.Repeat(digit, 7), Jobs: []standin.Job{
		{Name: "zookeeper", Provides: []standin.Link{{Name: "conn", Type: "zookeeper"}, peers}, Consumes: []standin.Link{peers}},
		{Name: "status", Consumes: []standin.Link{{Name: "conn", Type: "zookeeper"}}},
	}}
}

// PublishArchives lets a stand-in download what the examples name, and a newer release.
func PublishArchives(server *standin.Server) {
	server.Publish(Downloads+"zookeeper-1.0.0.tgz", ZooKeeper("1.0.0", "a"))
	server.Publish(Downloads+"zookeeper-1.1.0.tgz", ZooKeeper("1.1.0", "b"))
	server.Publish(Downloads+"ubuntu-noble-1.100.tgz", standin.Archive{Stemcell: true, Name: "bosh-example-ubuntu-noble-go_agent", Version: "1.100", SHA1: strings.Repeat("c", 40)})
}

// Registration opens a stand-in to every namespace.
type Registration struct {
	Secret      *corev1.Secret
	Director    *bosh.Director
	Compilation *bosh.Compilation
}

// NewRegistration returns objects that are yet to be created.
func NewRegistration(name string, server *standin.Server) Registration {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: "bosh-" + name}, StringData: map[string]string{"secret": server.AdminSecret}}
	return Registration{
		Secret: secret,
		Director: &bosh.Director{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: bosh.DirectorSpec{
			URL: server.DirectorURL, UAAURL: server.UAAURL, CACert: server.CACert, DownloadFrom: []string{Downloads},
			UAAClient: server.AdminClient, UAAClientSecretRef: bosh.SecretKeyReference{Reference: common.Reference{Name: secret.Name}},
		}},
		Compilation: &bosh.Compilation{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: bosh.CompilationSpec{
			Replicas: 4, CPU: 2, RAM: 4096, EphemeralDiskSize: 16384, Subnet: bosh.Addresses{Range: "10.244.0.0/24", Gateway: "10.244.0.1"},
		}},
	}
}
