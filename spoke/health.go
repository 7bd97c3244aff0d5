package spoke

import (
	"context"
	"io"
	"net"
	"net/http"
	"sync/atomic"
)

func serveHealth(ctx context.Context, address string, connected *atomic.Bool) (*http.Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	ok := func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok") }
	mux := http.NewServeMux()
	mux.HandleFunc("/healthz", ok)
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, r *http.Request) {
		if !connected.Load() {
			http.Error(w, "the tunnel is not open; the log says why", http.StatusServiceUnavailable)
			return
		}
		ok(w, r)
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: requestTimeout}
	go func() { _ = server.Serve(listener) }() // The probes report a server that has stopped.
	return server, nil
}
