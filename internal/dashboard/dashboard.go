// Package dashboard serves the hub's read-only pages. It judges a fleet by the code that the CLI does, over the hub's cache.
package dashboard

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	requestTimeout = 30 * time.Second
	// maxHeaderBytes leaves room for an OIDC token with many groups.
	maxHeaderBytes = 64 << 10
)

// Platform is the cluster that the pages show.
type Platform interface {
	GetCache() cache.Cache
	GetClient() client.Client
	GetAPIReader() client.Reader
}

// Options configures a dashboard.
type Options struct {
	Addr string
	// RequireToken asks for a token on loopback too, as on every other address.
	RequireToken bool
	// CertFile and KeyFile turn TLS on. They are read again when they change.
	CertFile, KeyFile string

	Platform Platform
	// HasCrossplane and HasClusterAPI say whether the hub has the kinds of those parts.
	HasCrossplane, HasClusterAPI bool
	Logger                       logr.Logger
}

// Dashboard is a server that listens already.
type Dashboard struct {
	listener net.Listener
	certs    *certwatcher.CertWatcher
	logger   logr.Logger

	source *source
	events *eventLog
	// callers is nil where no token is needed.
	callers *callers
}

// New listens, so that a taken address stops the hub before it has done anything.
func New(ctx context.Context, options Options) (*Dashboard, error) {
	if (options.CertFile == "") != (options.KeyFile == "") {
		return nil, errors.New("TLS needs both a certificate file and a key file")
	}
	d := &Dashboard{logger: options.Logger, events: newEventLog(options.Platform.GetAPIReader())}
	var err error
	if options.CertFile != "" {
		if d.certs, err = certwatcher.New(options.CertFile, options.KeyFile); err != nil {
			return nil, fmt.Errorf("reading its certificate: %w", err)
		}
	}
	if d.source, err = newSource(ctx, options); err != nil {
		return nil, err
	}
	if d.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", options.Addr); err != nil {
		return nil, err
	}
	if options.RequireToken || needsToken(d.listener.Addr()) {
		d.callers = newCallers(options.Platform.GetClient())
	}
	return d, nil
}

// URL is that of the first page.
func (d *Dashboard) URL() string {
	if d.certs != nil {
		return "https://" + d.listener.Addr().String()
	}
	return "http://" + d.listener.Addr().String()
}

// Close stops listening, whether or not the dashboard has started.
func (d *Dashboard) Close() error { return d.listener.Close() }

// NeedLeaderElection is false: every replica's cache has the whole platform.
func (*Dashboard) NeedLeaderElection() bool { return false }

// Start serves until ctx ends, or until Close.
func (d *Dashboard) Start(ctx context.Context) error {
	server := &http.Server{
		Handler: d.guard(d.routes()), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: requestTimeout, WriteTimeout: 2 * requestTimeout, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(logr.ToSlogHandler(d.logger), slog.LevelDebug),
	}
	d.logger.Info("The dashboard is up", "url", d.URL(), "needsToken", d.callers != nil)
	if needsToken(d.listener.Addr()) && d.certs == nil {
		d.logger.Info("The dashboard has no certificate, so tokens reach it in clear; give it one, or put a proxy with TLS before it")
	}
	group, running := errgroup.WithContext(ctx)
	defer context.AfterFunc(running, func() { _ = server.Close() })()
	if d.certs == nil {
		group.Go(func() error { return server.Serve(d.listener) })
	} else {
		server.TLSConfig = &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: d.certs.GetCertificate}
		group.Go(func() error { return d.certs.Start(running) })
		group.Go(func() error { return server.ServeTLS(d.listener, "", "") })
	}
	if err := group.Wait(); ctx.Err() == nil && !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (d *Dashboard) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /{$}", serve(d, "fleet", readFleet))
	mux.Handle("GET /rollouts", serve(d, "rollouts", readRollouts))
	mux.Handle("GET /rollouts/{name}", serve(d, "rollout", readRollout))
	mux.Handle("GET /shoots/{namespace}/{name}", serve(d, "shoot", d.readShoot))
	mux.Handle("GET /approvals", serve(d, "approvals", readApprovals))
	mux.HandleFunc("GET /assets/{name}", serveAsset)
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		d.refuse(w, r, frame{}, notFound("There is no such page."))
	})
	return mux
}
