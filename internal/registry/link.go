package registry

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/requeue"
)

var (
	probePace     = requeue.Pace{First: 30 * time.Second, Longest: 30 * time.Second}
	reconnectPace = requeue.Pace{First: 500 * time.Millisecond, Longest: 15 * time.Second}
)

// Failing requests ask for a probe; this keeps a stream of them from becoming a stream of probes.
const minProbeGap = 500 * time.Millisecond

// An upgrade mostly breaks the connection, so routine probes seldom ask for the version.
const probesPerVersion = 10

// errStartOver ends a session that is no longer for the right cluster. Nothing has failed.
var errStartOver = errors.New("the endpoint no longer leads to the admitted cluster")

// link is the goroutine that serves one endpoint, in one session after another.
type link struct {
	registry  *Registry
	shoot     types.NamespacedName
	endpoint  Endpoint
	stop      context.CancelFunc
	admission chan struct{}
	// retry ends the wait between two sessions.
	retry chan struct{}

	mu          sync.Mutex
	admitted    string
	observation Observation
	connection  *Connection
}

func newLink(registry *Registry, shoot types.NamespacedName, endpoint Endpoint, stop context.CancelFunc) *link {
	return &link{registry: registry, shoot: shoot, endpoint: endpoint, stop: stop, admission: make(chan struct{}, 1), retry: make(chan struct{}, 1)}
}

func (l *link) run(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; failures++ {
		err := l.session(ctx)
		if ctx.Err() != nil {
			return
		}
		if l.observed().Engaged {
			failures = 0
		}
		if errors.Is(err, errStartOver) {
			err = nil
		}
		l.publish(Observation{Err: err}, nil)
		select {
		case <-ctx.Done():
		case <-l.retry:
		case <-time.After(reconnectPace.Wait(failures)):
		}
	}
}

// session uses one transport until it fails.
func (l *link) session(ctx context.Context) error {
	ctx, end := context.WithCancel(ctx)
	defer end()
	// HTTP/2's idle timer outlives a closed connection, and must not hold on to the link.
	registry, shoot := l.registry, l.shoot
	transport, err := newTransport(ctx, l.endpoint.Config, func() bool { return registry.Owns(shoot) })
	if err != nil {
		return err
	}
	transport.readOnly = l.endpoint.ReadOnly
	seen, err := transport.probe(ctx)
	if err != nil {
		return err
	}
	transport.pin(seen.ClusterID)

	var connection *Connection
	for routine := 0; ; {
		admitted := l.admittedID() == seen.ClusterID
		if connection != nil && !admitted {
			return errStartOver
		}
		if connection == nil && admitted {
			if connection, err = l.engage(ctx, transport); err != nil {
				return err
			}
		}
		seen.Engaged = connection != nil
		l.publish(seen, connection)

		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-l.admission:
			continue
		case <-transport.doubt:
			time.Sleep(minProbeGap)
			routine = 0
		case <-time.After(probePace.Wait(0)):
			routine++
		}
		if routine%probesPerVersion == 0 {
			seen.KubernetesVersion = ""
		}
		if seen, err = transport.probeAgain(ctx, seen); err != nil {
			return err
		}
	}
}

func (l *link) publish(observation Observation, connection *Connection) {
	l.mu.Lock()
	changed := !l.observation.equal(observation)
	if l.connection = connection; changed {
		l.observation = observation
	}
	l.mu.Unlock()
	if changed {
		l.registry.notify(l.shoot)
	}
}

func (l *link) admit(clusterID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.admitted != clusterID {
		l.admitted = clusterID
		signal(l.admission)
	}
}

func (l *link) admittedID() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.admitted
}

func (l *link) observed() Observation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.observation
}

func (l *link) engaged() *Connection {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.connection == nil || l.connection.lifetime.Err() != nil {
		return nil
	}
	return l.connection
}

func signal(channel chan<- struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}
