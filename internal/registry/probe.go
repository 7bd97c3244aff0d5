package registry

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
)

const (
	probeTimeout  = 10 * time.Second
	maxProbeBytes = 1 << 20
	maxFieldBytes = 128
)

// ErrRefused means that the shoot answered, but does not accept the credential or grants it too little.
var ErrRefused = errors.New("the shoot refuses the hub's credential")

func (t *transport) probe(ctx context.Context) (Observation, error) {
	clusterID, err := t.identify(ctx, t.shared)
	if err != nil {
		return Observation{}, err
	}
	info, err := fetch[version.Info](ctx, t.shared, t.server, "/version")
	if err != nil {
		return Observation{}, err
	}
	return Observation{ClusterID: clusterID, KubernetesVersion: info.GitVersion[:min(len(info.GitVersion), maxFieldBytes)]}, nil
}

// probeAgain forgives one failure, since ending a session also ends its installs.
// If all is well, it keeps the version that last has.
func (t *transport) probeAgain(ctx context.Context, last Observation) (seen Observation, err error) {
	if seen.KubernetesVersion = last.KubernetesVersion; seen.KubernetesVersion == "" {
		seen, err = t.probe(ctx)
	} else {
		seen.ClusterID, err = t.identify(ctx, t.shared)
	}
	if err != nil {
		seen, err = t.probe(ctx)
	}
	if err == nil && seen.ClusterID != last.ClusterID {
		err = errStartOver
	}
	return seen, err
}

func (t *transport) identify(ctx context.Context, via http.RoundTripper) (string, error) {
	namespace, err := fetch[metav1.PartialObjectMetadata](ctx, via, t.server, "/api/v1/namespaces/"+metav1.NamespaceSystem)
	if err != nil {
		return "", err
	}
	if namespace.UID == "" || len(namespace.UID) > maxFieldBytes {
		return "", errors.New("the endpoint does not answer like a Kubernetes API server")
	}
	return string(namespace.UID), nil
}

func fetch[T metav1.PartialObjectMetadata | version.Info](ctx context.Context, via http.RoundTripper, server *url.URL, path string) (*T, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.JoinPath(path).String(), http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := via.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%w: %d %s for GET %s", ErrRefused, response.StatusCode, http.StatusText(response.StatusCode), path)
	default:
		return nil, fmt.Errorf("%d %s for GET %s", response.StatusCode, http.StatusText(response.StatusCode), path)
	}
	answer := new(T)
	if err := json.NewDecoder(io.LimitReader(response.Body, maxProbeBytes)).Decode(answer); err != nil {
		return nil, fmt.Errorf("reading the answer to GET %s: %w", path, err)
	}
	return answer, nil
}
