// Package peers lets a replica pass a request to the one that has a shoot.
package peers

import (
	"context"
	"errors"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	dialTimeout = 3 * time.Second
	// headerService keeps the path free for whatever is passed on.
	headerService = "Trellis-Peer-Service"
)

// ErrNoOwner means that a shoot is between two replicas, or that its replica has no address.
var ErrNoOwner = errors.New("no replica that can be reached has the shoot now; if that lasts, check the hubs' --peer-addr")

// Network is this replica's part in it.
type Network struct {
	addressOf func(shoot types.NamespacedName) string
	key       *sharedKey
	// listener is nil if others cannot reach this replica.
	listener  net.Listener
	transport *http.Transport
	services  map[string]http.Handler
}

// New listens on an address, unless that is empty. The client must read Secrets without a cache.
func New(ctx context.Context, address string, platform client.Client, addressOf func(types.NamespacedName) string) (n *Network, err error) {
	n = &Network{addressOf: addressOf, key: &sharedKey{client: platform}, services: map[string]http.Handler{}}
	n.transport = &http.Transport{DialTLSContext: n.key.dial, DisableCompression: true, MaxIdleConnsPerHost: 32, IdleConnTimeout: time.Minute}
	if address == "" {
		return n, nil
	}
	if host, _, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return nil, fmt.Errorf("the peer address %q needs the host's own IP address, since other replicas dial it", address)
	}
	if n.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", address); err != nil {
		return nil, fmt.Errorf("the peer address: %w", err)
	}
	// The hub may fail before it has started the network.
	context.AfterFunc(ctx, func() { _ = n.listener.Close() })
	return n, nil
}

// Address is where other replicas reach this one, and is empty if they cannot.
func (n *Network) Address() string {
	if n.listener == nil {
		return ""
	}
	return n.listener.Addr().String()
}

// Serve answers other replicas' requests for a service. Call it before Start.
func (n *Network) Serve(service string, handler http.Handler) { n.services[service] = handler }

type connKey struct{}

// Conn returns the connection of a request from another replica.
func Conn(r *http.Request) net.Conn {
	conn, _ := r.Context().Value(connKey{}).(net.Conn)
	return conn
}

// Start serves until ctx ends.
func (n *Network) Start(ctx context.Context) error {
	defer n.transport.CloseIdleConnections()
	if n.listener == nil {
		<-ctx.Done()
		return nil
	}
	server := &http.Server{
		Handler: http.HandlerFunc(n.route), TLSConfig: n.key.serverConfig(), Protocols: new(http.Protocols),
		ReadHeaderTimeout: 5 * dialTimeout, IdleTimeout: 2 * time.Minute, ErrorLog: stdlog.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	// Tunnels and kubectl exec are upgrades, which HTTP/2 lacks.
	server.Protocols.SetHTTP1(true)
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.ServeTLS(n.listener, "", ""); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return fmt.Errorf("serving the other replicas: %w", err)
	}
	return nil
}

func (n *Network) route(w http.ResponseWriter, r *http.Request) {
	service := n.services[r.Header.Get(headerService)]
	if service == nil {
		http.Error(w, "the replica that has the shoot runs with other flags", http.StatusServiceUnavailable)
		return
	}
	r.Header.Del(headerService)
	service.ServeHTTP(w, r)
}
