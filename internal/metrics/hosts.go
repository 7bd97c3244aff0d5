package metrics

import (
	"context"
	"sync"
	"sync/atomic"

	"k8s.io/client-go/rest"
	clientmetrics "k8s.io/client-go/tools/metrics"
)

// The values of the label host that stand for many shoots. The gateway gives all tunnels the second as their address.
const (
	directHosts = "shoot"
	spokeHosts  = "spoke"
)

// hostFolder keeps rest_client_requests_total from having series for each shoot.
type hostFolder struct {
	next    clientmetrics.ResultMetric
	folding atomic.Bool
	named   sync.Map
}

var hosts hostFolder

// controller-runtime has registered its counter by now, and no request is under way yet.
func init() { hosts.next, clientmetrics.RequestResult = clientmetrics.RequestResult, &hosts }

// NameOnlyHosts leaves the API servers of these configurations, and of earlier calls, their own
// value of the label host. From then on, the process's requests to all others share one.
func NameOnlyHosts(configs ...*rest.Config) error {
	for _, config := range configs {
		server, _, err := rest.DefaultServerUrlFor(config)
		if err != nil {
			return err
		}
		hosts.named.Store(server.Host, nil)
	}
	hosts.folding.Store(true)
	return nil
}

func (f *hostFolder) Increment(ctx context.Context, code, method, host string) {
	if _, named := f.named.Load(host); f.folding.Load() && !named && host != spokeHosts {
		host = directHosts
	}
	f.next.Increment(ctx, code, method, host)
}
