package onboarding

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/kubeconfig"
)

const (
	pollInterval = 100 * time.Millisecond
	// tokenTimeout covers the token controller, and the caches of the authenticator and authorizer.
	tokenTimeout = time.Minute
)

// provenKubeconfig returns the hub's kubeconfig, once it alone has led to the same cluster.
func (p *preparation) provenKubeconfig(ctx context.Context) (content []byte, err error) {
	server := rest.AnonymousClientConfig(p.From.Config)
	if err := rest.LoadTLSFiles(server); err != nil {
		return nil, err
	}
	var cause error
	err = wait.PollUntilContextTimeout(ctx, pollInterval, tokenTimeout, true, func(attempt context.Context) (bool, error) {
		var err error
		if content, err = p.tryToken(attempt, server); cause == nil || attempt.Err() == nil {
			cause = err
		}
		return err == nil, nil
	})
	if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("gave up after %s: %w", tokenTimeout, cause)
	}
	return content, err
}

func (p *preparation) tryToken(ctx context.Context, server *rest.Config) ([]byte, error) {
	var secret corev1.Secret
	if err := p.cluster.Get(ctx, client.ObjectKey{Namespace: Namespace, Name: TokenSecret}, &secret); err != nil {
		return nil, fmt.Errorf("%w; run init again", err)
	}
	token := string(secret.Data[corev1.ServiceAccountTokenKey])
	if token == "" {
		return nil, fmt.Errorf("the cluster's kube-controller-manager has not filled Secret %s/%s", Namespace, TokenSecret)
	}
	content, err := kubeconfig.WithToken("onboarding", server, token)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(content)
	if err != nil {
		return nil, err
	}
	config.Timeout = server.Timeout
	hub, err := client.New(config, client.Options{Mapper: p.cluster.RESTMapper()})
	if err != nil {
		return nil, err
	}
	id, err := identify(ctx, hub)
	if err != nil {
		return nil, fmt.Errorf("the hub's token does not work at %s: %w; if that is an authenticating proxy, use the API server's own address", server.Host, err)
	}
	if id != p.clusterID {
		return nil, errors.New("with the hub's token, the address leads to another cluster")
	}
	return content, nil
}
