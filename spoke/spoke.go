// Package spoke runs the agent that connects a cluster to a hub's gateway.
package spoke

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/join"
)

// defaultName is that of the Secret, and of its namespace, unless Config says otherwise.
const defaultName = "trellis-spoke"

// Config configures a spoke. Cluster is required, and JoinToken until the spoke has joined.
type Config struct {
	// Cluster reaches the spoke's own API server. The hub acts with this credential, and never sees it.
	Cluster *rest.Config
	// JoinToken is from `trellis join-token`. One that the spoke has already used is ignored.
	JoinToken string
	// Namespace and SecretName say where the spoke keeps its key and certificate. Both default to trellis-spoke.
	Namespace, SecretName string
	// GatewayURL replaces the address that the token named. The CA stays pinned.
	GatewayURL string
	// Proxy chooses the proxy for the gateway. The default follows HTTPS_PROXY and NO_PROXY.
	Proxy func(*http.Request) (*url.URL, error)

	// HealthAddr serves /healthz, and /readyz, which succeeds while the tunnel is open. Empty or "0" is off.
	HealthAddr string
	// Logger gets the spoke's log. The zero value discards it.
	Logger logr.Logger
}

// Run runs a spoke until ctx ends, and then returns nil. It sits out every outage,
// and returns an error only if it is set up wrongly, or has no key and cannot join.
func Run(ctx context.Context, config Config) error { return run(ctx, config, time.Now) }

func run(ctx context.Context, config Config, now func() time.Time) error {
	a, err := newAgent(config, now)
	if err != nil {
		return err
	}
	if config.HealthAddr != "" && config.HealthAddr != "0" {
		server, err := serveHealth(ctx, config.HealthAddr, &a.connected)
		if err != nil {
			return fmt.Errorf("the health address: %w", err)
		}
		defer func() { _ = server.Close() }()
	}
	if err := a.run(ctx); ctx.Err() == nil {
		return err
	}
	return nil
}

func newAgent(config Config, now func() time.Time) (*agent, error) {
	if config.Cluster == nil {
		return nil, errors.New("spoke.Config.Cluster is required")
	}
	a := &agent{logger: config.Logger, now: now, proxy: config.Proxy}
	if a.logger.GetSink() == nil {
		a.logger = logr.FromSlogHandler(slog.DiscardHandler)
	}
	if a.proxy == nil {
		a.proxy = http.ProxyFromEnvironment
	}
	if config.JoinToken != "" {
		token, err := join.ParseToken(config.JoinToken)
		if err != nil {
			return nil, err
		}
		a.token = &token
	}
	if config.GatewayURL != "" {
		address, err := join.ParseGatewayURL(config.GatewayURL)
		if err != nil {
			return nil, fmt.Errorf("the gateway's URL: %w", err)
		}
		a.gatewayURL = address.String()
	}
	var err error
	if a.forwarder, err = newForwarder(config.Cluster, a.logger); err != nil {
		return nil, err
	}
	a.store, err = newStore(config.Cluster, types.NamespacedName{Namespace: cmp.Or(config.Namespace, defaultName), Name: cmp.Or(config.SecretName, defaultName)})
	return a, err
}
