// Package gateway is where spokes join and keep their tunnels, and where people reach those spokes' shoots.
package gateway

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/metrics"
	"github.com/trellis-hub/trellis/internal/peers"
	"github.com/trellis-hub/trellis/internal/registry"
	"github.com/trellis-hub/trellis/internal/tunnel"
)

const requestTimeout = 15 * time.Second

// Options are the gateway's settings and dependencies.
type Options struct {
	// Addr is where it listens, and URL how others reach that.
	Addr, URL              string
	SpokeChart, SpokeImage string

	Platform  cluster.Cluster
	Ownership registry.Ownership
	// Peers is nil for a hub that runs alone.
	Peers  *peers.Network
	Logger logr.Logger
	// Now is the clock for tokens and certificates.
	Now func() time.Time
}

// Gateway is a server, and the source of spoke shoots' endpoints.
type Gateway struct {
	Options
	client    client.Client
	listener  net.Listener
	authority *keeper
	tunnels   *tunnels
	// strangers paces joins by their source, and members the requests of each accepted spoke.
	strangers, members *pacer
}

// New listens, and makes or loads the CA, so that tokens can be made as soon as the hub is ready.
func New(ctx context.Context, options Options) (*Gateway, error) {
	address, err := join.ParseGatewayURL(options.URL)
	if err != nil {
		return nil, fmt.Errorf("the gateway's URL: %w", err)
	}
	options.URL = address.String()
	g := &Gateway{
		Options: options, client: client.WithFieldOwner(options.Platform.GetClient(), "trellis-gateway"),
		strangers: newPacer(joinsPerSecond, joinBurst), members: newPacer(spokeRequestsPerSecond, spokeRequestBurst),
	}
	if g.tunnels = newTunnels(options.Ownership); g.Peers != nil {
		g.Peers.Serve(peerService, http.HandlerFunc(g.takeOver))
	}
	g.authority = &keeper{Options: options, client: g.client, host: address.Hostname(), changed: make(chan struct{}, 1)}
	if err := errors.Join(g.watch(ctx), g.authority.watch(ctx)); err != nil {
		return nil, err
	}
	if g.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", options.Addr); err != nil {
		return nil, fmt.Errorf("the gateway's address: %w", err)
	}
	if err := g.authority.refresh(ctx); err != nil {
		return nil, errors.Join(err, g.Close())
	}
	return g, nil
}

// watch lets a change of a Shoot or an AccessRequest end what it no longer allows.
func (g *Gateway) watch(ctx context.Context) error {
	platform := g.Platform.GetCache()
	return errors.Join(
		indexAccounts(ctx, platform),
		onChange(ctx, platform, &fleet.Shoot{}, func(shoot *fleet.Shoot) { g.review(ctx, client.ObjectKeyFromObject(shoot)) }),
		onChange(ctx, platform, &fleet.AccessRequest{}, func(request *fleet.AccessRequest) {
			g.review(ctx, types.NamespacedName{Namespace: request.Namespace, Name: request.Spec.ShootRef.Name})
		}),
	)
}

func onChange[T client.Object](ctx context.Context, objects cache.Cache, kind T, changed func(T)) error {
	informer, err := objects.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	handle := func(item any) {
		if tombstone, missed := item.(toolscache.DeletedFinalStateUnknown); missed {
			item = tombstone.Obj
		}
		if object, ok := item.(T); ok {
			changed(object)
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: handle, DeleteFunc: handle, UpdateFunc: func(_, item any) { handle(item) }})
	return err
}

// Close frees the address of a gateway that may never have started.
func (g *Gateway) Close() error { return g.listener.Close() }

type connKey struct{}

// Start serves until ctx ends. The platform's cache must have synced.
func (g *Gateway) Start(ctx context.Context) error {
	server := &http.Server{
		Handler: http.HandlerFunc(g.serve),
		TLSConfig: &tls.Config{
			MinVersion: tls.VersionTLS12, GetCertificate: g.authority.serving,
			// Each route judges the certificate: people have none, and an expired one may still be renewed.
			ClientAuth: tls.RequestClientCert,
		},
		ReadHeaderTimeout: requestTimeout, IdleTimeout: 2 * time.Minute,
		// Up to here, the refusal is the gateway's own, which says what is wrong.
		MaxHeaderBytes: 2 * maxHeaderBytes,
		HTTP2:          &http.HTTP2Config{SendPingTimeout: time.Minute, WriteByteTimeout: time.Minute},
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
		// Anybody can fail a handshake.
		ErrorLog: stdlog.New(io.Discard, "", 0),
	}
	go g.authority.run(ctx)
	defer g.tunnels.closeAll()
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.ServeTLS(g.listener, "", ""); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("the gateway stopped: %w", err)
	}
	return nil
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) {
	if refusal := g.route(w, r); refusal != nil {
		metrics.GatewayRefusals.WithLabelValues(string(refusal.Reason)).Inc()
		g.Logger.V(1).Info("Refused", "from", r.RemoteAddr, "reason", refusal.Reason, "message", refusal.Message)
		refusal.Send(w)
	}
}

// route is by hand because a ServeMux would redirect the odd paths that people may proxy to a Pod.
func (g *Gateway) route(w http.ResponseWriter, r *http.Request) *tunnel.Refusal {
	if refusal := checkHeaderSize(r); refusal != nil {
		return refusal
	}
	if shoot, rest, found := cutShoot(r, tunnel.RouteCertificate); found && rest == "" && r.Method == http.MethodPost {
		return g.certify(w, r, shoot)
	}
	if shoot, rest, found := cutShoot(r, tunnel.RouteTunnel); found && rest == "" {
		return g.attach(w, r, shoot)
	}
	return g.forward(w, r)
}

// cutShoot returns the Shoot that a path names after a route, and the rest of the path, still escaped.
func cutShoot(r *http.Request, route tunnel.Route) (shoot types.NamespacedName, rest string, found bool) {
	path, found := strings.CutPrefix(r.URL.EscapedPath(), string(route))
	shoot.Namespace, path, _ = strings.Cut(path, "/")
	shoot.Name, _, _ = strings.Cut(path, "/")
	found = found && len(validation.IsDNS1123Label(shoot.Namespace)) == 0 && len(validation.IsDNS1123Subdomain(shoot.Name)) == 0
	return shoot, path[len(shoot.Name):], found
}
