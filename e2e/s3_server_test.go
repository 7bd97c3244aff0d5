//go:build e2e

package e2e

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// seaweed is a real S3 server on loopback, which accepts one pair of keys.
type seaweed struct {
	program, dir string
	// ports has the S3 port first.
	ports   []string
	group   *process.Group
	process *process.Process
	s3      *minio.Client
}

func newSeaweed(t *testing.T) *seaweed {
	t.Helper()
	program, err := exec.LookPath("weed")
	if err != nil {
		if _, err := exec.LookPath("micromamba"); err == nil && os.Getenv("CI") != "" {
			t.Fatal("weed is not on PATH, although .ci/run installs it")
		}
		t.Skip("weed is not on PATH; install seaweedfs to test the S3 example")
	}
	s := &seaweed{program: program, dir: t.TempDir()}
	s.group, err = process.NewGroup()
	harness.Check(t, err)
	t.Cleanup(func() {
		s.group.Close()
		// It names Unix sockets after its ports, in a folder that no flag moves.
		for _, port := range s.ports {
			sockets, _ := filepath.Glob("/tmp/seaweedfs-*-" + port + ".sock")
			for _, socket := range sockets {
				_ = os.Remove(socket)
			}
		}
	})
	return s
}

func (s *seaweed) endpoint() string { return "http://127.0.0.1:" + s.ports[0] }

// start starts the server, or starts it again with the same data, and so revokes any earlier keys.
func (s *seaweed) start(t *testing.T, id, key string) {
	t.Helper()
	portFlags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	if s.process != nil {
		s.process.Kill() // Its own shutdown is slow.
	} else {
		s.ports = freeLoopbackPorts(t, len(portFlags))
	}
	config := filepath.Join(s.dir, "s3.json")
	harness.Check(t, os.WriteFile(config, fmt.Appendf(nil,
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin"]}]}`, id, key), 0o600))
	cmd := exec.Command(s.program, "-logtostderr", "server", "-dir="+s.dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.volumeSizeLimitMB=8", "-volume.max=64", "-volume.preStopSeconds=0",
		"-s3", "-s3.config="+config, "-s3.port.iceberg=0", "-s3.allowDeleteBucketNotEmpty=false")
	for i, name := range portFlags {
		cmd.Args = append(cmd.Args, "-"+name+"="+s.ports[i])
	}
	// It would take settings from the user's home, and keys from the environment.
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir}
	var err error
	s.process, err = s.group.Start("weed", cmd, filepath.Join(s.dir, "weed.log"))
	harness.Check(t, err)
	s.s3, err = minio.New("127.0.0.1:"+s.ports[0], &minio.Options{Creds: credentials.NewStaticV4(id, key, ""), Region: "us-east-1", MaxRetries: 1})
	harness.Check(t, err)
	harness.Eventually(t, func() error {
		select {
		case <-s.process.Done():
			t.Fatal(s.process.ExitError())
		default:
		}
		_, err := s.s3.ListBuckets(t.Context())
		return err
	})
}

// freeLoopbackPorts picks below the ports of outgoing connections and of the sandbox, so that none is taken during a restart.
func freeLoopbackPorts(t *testing.T, count int) (ports []string) {
	t.Helper()
	for _, offset := range rand.Perm(5000) {
		port := strconv.Itoa(12000 + offset)
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			harness.Check(t, listener.Close())
			if ports = append(ports, port); len(ports) == count {
				return ports
			}
		}
	}
	t.Fatal("there are too few free ports")
	return nil
}

func (s *seaweed) put(t *testing.T, bucket string, keys ...string) {
	t.Helper()
	for _, key := range keys {
		// A new bucket takes a moment to get its volumes.
		harness.Eventually(t, func() error {
			_, err := s.s3.PutObject(t.Context(), bucket, key, strings.NewReader(key), int64(len(key)), minio.PutObjectOptions{})
			return err
		})
	}
}

func (s *seaweed) checkKeys(t *testing.T, bucket string, sorted ...string) {
	t.Helper()
	var keys []string
	for object := range s.s3.ListObjectsIter(t.Context(), bucket, minio.ListObjectsOptions{Recursive: true}) {
		harness.Check(t, object.Err)
		keys = append(keys, object.Key)
	}
	if slices.Sort(keys); !slices.Equal(keys, sorted) {
		t.Fatalf("bucket %s holds %q, want %q", bucket, keys, sorted)
	}
}
