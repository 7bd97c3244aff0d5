package peers

import (
	"context"
	"io"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

const ownerCheck = time.Second

// To returns a transport that takes requests to a service of whichever replica has a shoot at the time.
// A request ends when the shoot moves on, since a frozen replica would keep it open for ever.
func (n *Network) To(service string, shoot types.NamespacedName) http.RoundTripper {
	return way{network: n, service: service, shoot: shoot}
}

type way struct {
	network *Network
	service string
	shoot   types.NamespacedName
}

func (w way) RoundTrip(request *http.Request) (*http.Response, error) {
	address := w.network.addressOf(w.shoot)
	if address == "" {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, ErrNoOwner
	}
	ctx, end := context.WithCancel(request.Context())
	go w.endWhenMoved(ctx, end, address)
	request = request.Clone(ctx)
	request.URL.Scheme, request.URL.Host = "https", address
	request.Header.Set(headerService, w.service)
	response, err := w.network.transport.RoundTrip(request)
	if err != nil {
		end()
		return nil, err
	}
	if body := response.Body; response.StatusCode == http.StatusSwitchingProtocols {
		// The transport no longer looks after an upgraded connection.
		context.AfterFunc(ctx, func() { _ = body.Close() })
	} else {
		response.Body = endingBody{body, end}
	}
	return response, nil
}

func (w way) endWhenMoved(ctx context.Context, end func(), address string) {
	defer end()
	for ticks := time.Tick(ownerCheck); w.network.addressOf(w.shoot) == address; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

type endingBody struct {
	io.ReadCloser
	end func()
}

func (b endingBody) Close() error {
	defer b.end()
	return b.ReadCloser.Close()
}
