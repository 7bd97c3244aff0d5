package hub

import (
	"context"
	"errors"
	"time"

	"github.com/trellis-hub/trellis/controllers/shoot"
	"github.com/trellis-hub/trellis/internal/gateway"
)

func (c Config) hasGateway() bool { return c.GatewayAddr != "" && c.GatewayAddr != off }

// addGateway returns nil if the gateway is off.
func (m *managers) addGateway(ctx context.Context, config Config) (shoot.Source, error) {
	switch {
	case !config.hasGateway() && config.GatewayURL != "":
		return nil, errors.New("the gateway has a URL but no address to listen on: set --gateway-addr")
	case !config.hasGateway():
		return nil, nil
	case config.GatewayURL == "":
		return nil, errors.New("the gateway needs the URL at which spokes reach it: set --gateway-url")
	}
	platform := m.shoot.GetLocalManager()
	g, err := gateway.New(ctx, gateway.Options{
		Addr: config.GatewayAddr, URL: config.GatewayURL, SpokeChart: config.SpokeChart, SpokeImage: config.SpokeImage,
		Platform: platform, Ownership: m.owner, Peers: m.peers, Logger: config.Logger.WithName("gateway"), Now: time.Now,
	})
	if err != nil {
		return nil, err
	}
	// The hub may fail before it has started the gateway.
	context.AfterFunc(ctx, func() { _ = g.Close() })
	return g, platform.Add(g)
}
