package hub

import (
	"context"
	"errors"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/ownership"
)

const (
	leaseName     = "trellis-hub"
	leaseDuration = 15 * time.Second
	renewDeadline = 10 * time.Second
	// leaderTerm ends before another replica can be elected, and after the election has given up by itself.
	leaderTerm = 13 * time.Second
)

var errDeposed = errors.New("this replica's term as the leader is over")

// election is the leader's Lease. client-go goes on trying for a whole deadline after a freeze, and its controllers would work meanwhile.
type election struct {
	resourcelock.Interface
	identity string
	term     ownership.Term
}

func newElection(config Config) (*election, error) {
	lock, err := resourcelock.NewFromKubeconfig(resourcelock.LeasesResourceLock, common.HubNamespace, leaseName,
		resourcelock.ResourceLockConfig{Identity: config.Identity}, rest.CopyConfig(config.Platform), renewDeadline)
	return &election{Interface: lock, identity: config.Identity}, err
}

func (e *election) configure(options *manager.Options) {
	options.LeaderElection, options.LeaderElectionID, options.LeaderElectionResourceLockInterface = true, leaseName, e
	options.LeaseDuration, options.RenewDeadline, options.LeaderElectionReleaseOnCancel = new(leaseDuration), new(renewDeadline), true
}

func (e *election) Create(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return e.write(ctx, record, e.Interface.Create)
}

func (e *election) Update(ctx context.Context, record resourcelock.LeaderElectionRecord) error {
	return e.write(ctx, record, e.Interface.Update)
}

func (e *election) write(ctx context.Context, record resourcelock.LeaderElectionRecord, write func(context.Context, resourcelock.LeaderElectionRecord) error) error {
	sent := time.Now()
	err := write(ctx, record)
	if err == nil && record.HolderIdentity == e.identity {
		e.term.Extend(sent, leaderTerm)
	}
	return err
}

// fenced returns a configuration that writes nothing while a leader's term is over.
func (e *election) fenced(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return fence{term: &e.term, next: next} })
	return config
}

type fence struct {
	term *ownership.Term
	next http.RoundTripper
}

func (f fence) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet || !f.term.Began() || f.term.Left() > 0 {
		return f.next.RoundTrip(request)
	}
	if request.Body != nil {
		_ = request.Body.Close()
	}
	return nil, errDeposed
}
