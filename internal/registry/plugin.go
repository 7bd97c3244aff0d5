package registry

import (
	"context"
	"fmt"
	"net/http"
)

// abandoning holds a request to its deadline although client-go runs credential plugins without one.
type abandoning struct{ next http.RoundTripper }

func (a abandoning) RoundTrip(request *http.Request) (*http.Response, error) {
	type result struct {
		response *http.Response
		err      error
	}
	ctx, results := request.Context(), make(chan result)
	go func() {
		response, err := a.next.RoundTrip(request)
		select {
		case results <- result{response, err}:
		case <-ctx.Done():
			if err == nil {
				_ = response.Body.Close()
			}
		}
	}()
	select {
	case r := <-results:
		return r.response, r.err
	case <-ctx.Done():
		return nil, fmt.Errorf("no answer from the shoot, or from its exec plugin: %w", context.Cause(ctx))
	}
}
