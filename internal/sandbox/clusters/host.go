package clusters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// etcd listens on Unix sockets in the servers' working folder. They need no
// port, other users cannot reach them, and a relative name never exceeds the
// limit on a socket's path. etcd insists on the form host:port.
const (
	etcdClientSocket = "etcd-client:0"
	etcdPeerSocket   = "etcd-peer:0"
	etcdClientURL    = "unix://" + etcdClientSocket
	etcdPeerURL      = "unix://" + etcdPeerSocket
	etcdStopGrace    = 5 * time.Second
)

// host is what the clusters of a set share.
type host struct {
	opts     Options
	dir      *folder
	programs binaries.Servers
	group    *process.Group
	etcd     *process.Process
	failed   chan error
}

func newHost(opts Options, dir *folder, programs binaries.Servers) (*host, error) {
	group, err := process.NewGroup(dir.lock)
	if err != nil {
		return nil, err
	}
	return &host{opts: opts, dir: dir, programs: programs, group: group, failed: make(chan error, 1)}, nil
}

func (h *host) close() {
	if h.etcd != nil {
		h.etcd.Terminate(etcdStopGrace)
	}
	h.group.Close()
	h.dir.close()
}

func (h *host) run(name, path string, args []string) (*process.Process, error) {
	cmd := exec.Command(path, args...)
	cmd.Dir = h.dir.state()
	// etcd reads ETCD_* as flags, which would undo the settings here.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "ETCD_") })
	return h.group.Start(name, cmd, h.dir.log(name))
}

// supervise reports the end of p as a failure, unless it was asked for.
func (h *host) supervise(p *process.Process) {
	go func() {
		<-p.Done()
		if !p.Stopped() {
			h.fail(p.ExitError())
		}
	}()
}

func (h *host) fail(err error) {
	select {
	case h.failed <- err:
	default: // Later failures mostly follow from the first.
	}
}

func (h *host) startEtcd(ctx context.Context) error {
	socket := filepath.Join(h.dir.state(), etcdClientSocket)
	// A killed etcd leaves its sockets behind.
	if err := errors.Join(os.RemoveAll(socket), os.RemoveAll(filepath.Join(h.dir.state(), etcdPeerSocket))); err != nil {
		return err
	}
	args := []string{
		"--name=sandbox",
		"--data-dir=" + filepath.Join(h.dir.state(), "etcd"),
		"--listen-client-urls=" + etcdClientURL,
		"--advertise-client-urls=" + etcdClientURL,
		"--listen-peer-urls=" + etcdPeerURL,
		"--initial-advertise-peer-urls=" + etcdPeerURL,
		"--initial-cluster=sandbox=" + etcdPeerURL,
		"--enable-grpc-gateway=false",
		"--logger=zap",
		"--log-level=warn",
	}
	if h.opts.NoSync {
		args = append(args, "--unsafe-no-fsync")
	}
	etcd, err := h.run("etcd", h.programs.Etcd, args)
	if err != nil {
		return err
	}
	h.etcd = etcd
	// The socket is enough: a client that connects early is served once etcd has elected itself.
	err = await(ctx, etcd, func(context.Context) error {
		_, err := os.Stat(socket)
		return err
	})
	if err != nil {
		return fmt.Errorf("start etcd: %w", err)
	}
	h.supervise(etcd)
	return nil
}
