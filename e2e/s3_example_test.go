//go:build e2e

package e2e

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

const s3ExamplePath = "../examples/extensions/s3"

// applyS3Manifest applies one of the example's files, with a text that stands for the user's own replaced.
func (d depot) applyS3Manifest(t *testing.T, file string, oldAndNew ...string) {
	t.Helper()
	manifest, err := os.ReadFile(filepath.Join(s3ExamplePath, "manifests", file))
	harness.Check(t, err)
	// Nothing may go to the addresses that the files give as examples.
	for i := 0; i < len(oldAndNew); i += 2 {
		if !bytes.Contains(manifest, []byte(oldAndNew[i])) {
			t.Fatalf("%s lacks %s", file, oldAndNew[i])
		}
	}
	d.Apply(t, strings.NewReplacer(oldAndNew...).Replace(string(manifest)))
}

// runS3Controller does what a kubelet would: it runs the example with the account of the chart's Deployment.
func runS3Controller(t *testing.T, cluster *harness.Cluster, group *process.Group, dir string) *process.Process {
	t.Helper()
	binary := filepath.Join(dir, "s3-controller")
	output, err := exec.Command("go", "build", "-o", binary, s3ExamplePath).CombinedOutput()
	if err != nil {
		t.Fatalf("building the example: %v\n%s", err, output)
	}
	deployment := harness.Named[appsv1.Deployment]("extension-s3", "extension-s3")
	harness.Check(t, cluster.Refresh(t, deployment))
	token := cluster.Kubectl(t, "create", "token", "-n", deployment.Namespace, deployment.Spec.Template.Spec.ServiceAccountName).Must(t).Stdout
	kubeconfig := filepath.Join(dir, "kubeconfig")
	harness.Check(t, os.WriteFile(kubeconfig, harness.Kubeconfig(t, serverOfCluster(cluster), &clientcmdapi.AuthInfo{Token: strings.TrimSpace(token)}), 0o600))
	controller, err := group.Start("s3", exec.Command(binary, "--kubeconfig", kubeconfig), filepath.Join(dir, "s3.log"))
	harness.Check(t, err)
	return controller
}

func TestS3Example(t *testing.T) {
	t.Parallel()
	server := newSeaweed(t)
	d := depot{harness.Private(t, harness.Options{Shoots: 1}), harness.Namespace}
	server.start(t, "first-id", "first-secret")
	setKeys := func(t *testing.T, id, key string) {
		d.setSecret(t, "s3-keys", map[string]string{"accessKeyID": id, "secretAccessKey": key})
	}
	applyBucket := func(t *testing.T) { d.applyS3Manifest(t, "bucket.yaml", "https://s3.example.org", server.endpoint()) }
	bucket, entry := harness.Named[install.BackupBucket](d.namespace, "backups"), harness.Named[install.BackupEntry](d.namespace, "etcd")

	harness.Step(t, "a bucket brings the chart, installed with narrowed rights", func(t *testing.T) {
		d.storeChart(t, "s3-chart", filepath.Join(s3ExamplePath, "chart"))
		stored := harness.Named[install.ControllerDeployment]("", "s3-chart")
		d.AwaitReady(t, stored)
		d.applyS3Manifest(t, "deployment.yaml", `url: "oci://registry.example.org/charts/s3", version: 0.1.0`, "digest: "+strconv.Quote(stored.Spec.Helm.Chart.Digest))
		d.applyS3Manifest(t, "registration.yaml")
		d.AwaitReady(t, harness.Named[install.ControllerRegistration]("", "extension-s3"))
		d.awaitNoInstallations(t, "shoot-1")
		setKeys(t, "first-id", "first-secret")
		applyBucket(t)
		d.AwaitNotReady(t, bucket, "WaitingForController")
		d.AwaitReady(t, &installationsOfShoot(t, d.Fleet, harness.Named[fleet.Shoot](d.namespace, "shoot-1"))[0])
	})
	controller := runS3Controller(t, d.Shoots[0], server.group, server.dir)
	defer func() {
		if t.Failed() {
			t.Logf("the controller:\n%s\nthe server:\n%s", controller.Tail(), server.process.Tail())
		}
	}()

	harness.Step(t, "from bucket to entry to data", func(t *testing.T) {
		d.applyS3Manifest(t, "entry.yaml")
		d.AwaitReady(t, bucket)
		d.AwaitReady(t, entry)
		harness.Check(t, sameAs("providerStatus", providerText(entry.Status.ProviderStatus), `{"url":"`+server.endpoint()+`/backups/etcd/"}`))
		server.put(t, "backups", "etcd/full", "etcd/deltas/1", "etcd2/full", "etcd.txt")
	})
	harness.Step(t, "the keys are rotated", func(t *testing.T) {
		server.start(t, "second-id", "second-secret")
		setKeys(t, "second-id", "mistyped-secret")
		d.AwaitNotReady(t, bucket, "StorageError")
		setKeys(t, "second-id", "second-secret")
		d.AwaitReady(t, bucket)
		generated := harness.Named[corev1.Secret](d.namespace, bucket.Status.GeneratedSecretRef.Name)
		harness.Check(t, errors.Join(d.Platform.Refresh(t, generated), sameAs("the generated key", string(generated.Data["secretAccessKey"]), "second-secret")))
	})
	harness.Step(t, "an entry's Delete removes its prefix and no other, and Retain nothing", func(t *testing.T) {
		kept := d.entry(t, "etcd2", "shoot-1", "backups", extensions.DataRetain)
		d.AwaitReady(t, kept)
		server.checkKeys(t, "backups", "etcd.txt", "etcd/deltas/1", "etcd/full", "etcd2/full")
		d.Platform.Edit(t, entry, func() { entry.Spec.DeletionGracePeriod = nil })
		d.discard(t, entry, kept)
		server.checkKeys(t, "backups", "etcd.txt", "etcd2/full")
	})
	// It keeps the controller installed, and so its token valid, from one bucket to the next.
	invalid := d.bucket(t, "invalid", "shoot-1", extensions.DataRetain, func(spec *install.BackupBucketSpec) { spec.Provider.Type, spec.CredentialsRef = "s3", nil })
	harness.Step(t, "a bad configuration stalls", func(t *testing.T) {
		harness.Contains(t, d.Await(t, invalid, common.ConditionStalled, metav1.ConditionTrue, "InvalidConfiguration").Message, "providerConfig.endpoint")
	})
	harness.Step(t, "a retained bucket is taken up again, and Delete removes it", func(t *testing.T) {
		d.discard(t, bucket)
		server.checkKeys(t, "backups", "etcd.txt", "etcd2/full")
		applyBucket(t)
		d.Platform.Edit(t, bucket, func() { bucket.Spec.DeletionPolicy = extensions.DataDelete })
		d.AwaitReady(t, bucket)
		server.checkKeys(t, "backups", "etcd.txt", "etcd2/full")
		d.discard(t, bucket)
		exists, err := server.s3.BucketExists(t.Context(), "backups")
		harness.Check(t, errors.Join(err, sameAs("the bucket exists", exists, false)))
	})
	harness.Step(t, "the chart goes with the last bucket", func(t *testing.T) {
		d.discard(t, invalid)
		d.awaitNoInstallations(t, "shoot-1")
		checkNotInShoot(t, d.Shoots[0], harness.Named[appsv1.Deployment]("extension-s3", "extension-s3"))
	})
}
