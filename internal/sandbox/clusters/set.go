// Package clusters runs real Kubernetes control planes on loopback: one etcd,
// and an API server and a controller manager for each cluster.
package clusters

import (
	"context"
	"fmt"
	"io"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

const platformName = "platform"

// Options says which clusters to start, and how.
type Options struct {
	// Dir holds all data, logs and kubeconfigs. It must be missing, empty, or
	// the folder of an earlier sandbox, which then resumes.
	Dir string
	// Shoots is the number of target clusters.
	Shoots int
	// Progress receives a line for each slow step. It may be nil.
	Progress io.Writer

	// SkipOnboarding leaves out the onboarding cluster.
	SkipOnboarding bool
	// SkipControllers starts API servers only: no garbage collection, namespace
	// deletion, role aggregation or workload simulator.
	SkipControllers bool
	// AdmissionWebhooks makes the API servers call admission webhooks. Only those
	// with a URL can answer: a Service has no backend here.
	AdmissionWebhooks bool
	// PlatformWebhooks is AdmissionWebhooks for the platform alone.
	PlatformWebhooks bool
	// ShootFlags are added to those of the shoots' API servers.
	ShootFlags []string
	// Audit records write requests, for Cluster.Writes.
	Audit bool
	// NoSync stops etcd from waiting for the disk. The data then survives a
	// killed process, but not a crash of the machine.
	NoSync bool

	// choosePort lets tests lose the race for a port.
	choosePort func() (int, error)
}

// Set is a running sandbox's clusters.
type Set struct {
	Platform *Cluster
	// Onboarding is nil with Options.SkipOnboarding.
	Onboarding *Cluster
	Shoots     []*Cluster

	host     *host
	stopOnce sync.Once

	mu      sync.Mutex
	stopped bool
	booted  map[int]*Cluster
	servers []*process.Process
}

// Start returns once every cluster is ready. The context bounds only the start:
// the clusters run until Stop, or until this process ends.
func Start(ctx context.Context, opts Options) (*Set, error) {
	if opts.Shoots < 0 {
		return nil, fmt.Errorf("the number of shoots is %d; it must be 0 or more", opts.Shoots)
	}
	if opts.Progress == nil {
		opts.Progress = io.Discard
	}
	if opts.choosePort == nil {
		opts.choosePort = randomFreePort
	}
	dir, err := openFolder(ctx, opts.Dir)
	if err != nil {
		return nil, err
	}
	programs, err := binaries.FindServers(ctx, opts.Progress)
	if err != nil {
		dir.close()
		return nil, err
	}
	h, err := newHost(opts, dir, programs)
	if err != nil {
		dir.close()
		return nil, err
	}

	s := newSet(h)
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func newSet(h *host) *Set {
	s := &Set{host: h, Platform: newCluster(h, platformName, false), booted: map[int]*Cluster{}}
	if !h.opts.SkipOnboarding {
		s.Onboarding = newCluster(h, "onboarding", false)
	}
	for i := range h.opts.Shoots {
		s.Shoots = append(s.Shoots, newCluster(h, fmt.Sprintf("shoot-%d", i+1), true))
	}
	return s
}

func (s *Set) start(ctx context.Context) error {
	if err := s.host.startEtcd(ctx); err != nil {
		return err
	}
	ctx, cancel := whileRunning(ctx, s.host.etcd)
	defer cancel()

	group, groupCtx := errgroup.WithContext(ctx)
	// An API server that is starved while it starts gives up on its own hooks.
	group.SetLimit(3 * runtime.GOMAXPROCS(0))
	var printing sync.Mutex
	for _, c := range s.All() {
		group.Go(func() error {
			started := time.Now()
			if err := c.boot(groupCtx); err != nil {
				return fmt.Errorf("start cluster %s: %w", c.Name, err)
			}
			printing.Lock()
			defer printing.Unlock()
			_, _ = fmt.Fprintf(s.host.opts.Progress, "%s is up at %s (%.1fs)\n", c.Name, c.Config().Host, time.Since(started).Seconds())
			return nil
		})
	}
	return group.Wait()
}

// All returns the platform, the onboarding cluster if there is one, and the shoots.
func (s *Set) All() []*Cluster {
	all := append([]*Cluster{s.Platform, s.Onboarding}, s.Shoots...)
	return slices.DeleteFunc(all, func(c *Cluster) bool { return c == nil })
}

// Failed delivers the first death of a server that nobody stopped, with the end of its log.
func (s *Set) Failed() <-chan error { return s.host.failed }

// Stop ends every server and frees the folder, whose data stays. It may be called more than once.
func (s *Set) Stop() {
	s.stopOnce.Do(func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.stopped = true
		for _, server := range s.servers {
			server.Kill()
		}
		var wg sync.WaitGroup
		for _, c := range slices.AppendSeq(s.All(), maps.Values(s.booted)) {
			wg.Go(c.close)
		}
		wg.Wait()
		s.host.close()
	})
}
