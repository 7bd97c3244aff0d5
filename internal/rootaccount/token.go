package rootaccount

import (
	"context"
	"fmt"
	"slices"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// proofTimeout covers the caches of an API server's authenticator and authorizer.
const proofTimeout = 20 * time.Second

var everything = authorizationv1.ResourceAttributes{Verb: "*", Group: "*", Resource: "*"}

// issueToken uses a token Secret: a token from TokenRequest would expire during a long outage.
func (a *Account) issueToken(ctx context.Context) error {
	name := a.name
	var tokens corev1.SecretList
	if err := a.client.List(ctx, &tokens, client.InNamespace(Namespace), client.MatchingFields{"type": string(corev1.SecretTypeServiceAccountToken)}); err != nil {
		return fmt.Errorf("listing the Secrets in %s: %w", Namespace, err)
	}
	a.olderTokens = slices.DeleteFunc(tokens.Items, func(s corev1.Secret) bool { return s.Annotations[corev1.ServiceAccountNameKey] != name })

	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:    Namespace,
			GenerateName: name + "-",
			Annotations:  map[string]string{corev1.ServiceAccountNameKey: name, shootAnnotation: a.shoot.String()},
		},
		Type: corev1.SecretTypeServiceAccountToken,
	}
	if err := a.client.Create(ctx, secret); err != nil {
		return fmt.Errorf("creating a token Secret in %s: %w", Namespace, err)
	}
	a.tokenSecret = secret.DeepCopy()

	err := poll(ctx, func(ctx context.Context) (bool, error) {
		err := a.client.Get(ctx, client.ObjectKeyFromObject(secret), secret)
		a.Token = string(secret.Data[corev1.ServiceAccountTokenKey])
		return a.Token != "", err
	})
	if err != nil {
		return fmt.Errorf("waiting for the cluster's kube-controller-manager to fill Secret %s/%s: %w", Namespace, secret.Name, err)
	}
	return nil
}

// proveToken returns once the token alone has its rights at the address of cfg.
func (a *Account) proveToken(ctx context.Context, cfg *rest.Config) error {
	cfg = rest.AnonymousClientConfig(cfg)
	cfg.BearerToken = a.Token
	c, err := newClient(cfg)
	if err != nil {
		return err
	}
	cause, right := fmt.Errorf("it lacks the rights of %s", a.role), everything
	if a.isReader() {
		right.Verb = "list"
	}
	err = wait.PollUntilContextTimeout(ctx, pollInterval, proofTimeout, true, func(ctx context.Context) (bool, error) {
		ok, err := allowed(ctx, c, right)
		if err != nil && ctx.Err() == nil {
			cause = err
		}
		return ok, nil
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the new token of %s does not work at %s: %w; if that is an authenticating proxy, use the API server's own address", a.Username, cfg.Host, cause)
	}
	return err
}

// RevokeOlderTokens deletes the tokens that the account had before Create.
func (a *Account) RevokeOlderTokens(ctx context.Context) error {
	for i := range a.olderTokens {
		if err := a.client.Delete(ctx, &a.olderTokens[i]); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the old token Secret %s/%s: %w", Namespace, a.olderTokens[i].Name, err)
		}
	}
	return nil
}
