package gateway

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/requeue"
	"github.com/trellis-hub/trellis/internal/retry"
)

// AuthorityKey names the Secret that holds the gateway's CA.
var AuthorityKey = types.NamespacedName{Namespace: common.HubNamespace, Name: "trellis-gateway-ca"}

// AnnotationRotate on that Secret asks for a new CA now. The hub removes it.
const AnnotationRotate = "trellis.dev/rotate"

// keeper keeps the CA in its Secret, which all replicas share, and a serving certificate of its own.
type keeper struct {
	Options
	client  client.Client
	host    string
	changed chan struct{}
	current atomic.Pointer[credentials]
}

type credentials struct {
	*pki.Authority
	serving *tls.Certificate
}

func (k *keeper) serving(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	return k.current.Load().serving, nil
}

func (k *keeper) wake() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

func (k *keeper) watch(ctx context.Context) error {
	k.Ownership.OnChange(k.wake)
	for kind, key := range map[string]types.NamespacedName{install.KindSecret: AuthorityKey, install.KindConfigMap: join.NoticeKey} {
		err := onChange(ctx, k.Platform.GetCache(), referenced.Metadata(kind), func(object *metav1.PartialObjectMetadata) {
			if client.ObjectKeyFromObject(object) == key {
				k.wake()
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *keeper) run(ctx context.Context) {
	for failures := 0; ; {
		wait := time.Hour
		if failures > 0 {
			wait = requeue.Failing.Wait(failures)
		}
		select {
		case <-ctx.Done():
			return
		case <-k.changed:
		case <-time.After(wait):
		}
		if err := k.refresh(ctx); err == nil {
			failures = 0
		} else if failures++; ctx.Err() == nil {
			k.Logger.Error(err, "The gateway goes on with the CA that it has")
		}
	}
}

func (k *keeper) refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	return retry.OnError(lostRace, func() error {
		authority, err := k.load(ctx)
		if err != nil {
			return fmt.Errorf("the gateway's CA in Secret %s: %w", AuthorityKey, err)
		}
		earlier := k.current.Load()
		if earlier == nil || !earlier.Root().Equal(authority.Root()) || k.Now().After(pki.HalfLife(earlier.serving.Leaf)) {
			serving, err := authority.Serving(k.host, k.Now())
			if err != nil {
				return err
			}
			k.current.Store(&credentials{Authority: authority, serving: serving})
		}
		if err := k.publish(ctx, authority); err != nil {
			return fmt.Errorf("writing ConfigMap %s: %w", join.NoticeKey, err)
		}
		return nil
	})
}

// load returns the stored CA, having made or rotated it if that is due.
func (k *keeper) load(ctx context.Context) (*pki.Authority, error) {
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: AuthorityKey.Namespace, Name: AuthorityKey.Name}}
	if err := k.Platform.GetAPIReader().Get(ctx, AuthorityKey, secret); apierrors.IsNotFound(err) {
		return k.create(ctx, secret)
	} else if err != nil {
		return nil, err
	}
	authority, err := pki.DecodeAuthority(secret.Data)
	if err != nil {
		return nil, fmt.Errorf("%w; restore it from a backup", err)
	}
	if !common.HasFlag(secret, AnnotationRotate) && k.Now().Before(pki.Issued(authority.Root()).Add(pki.RotationAge)) {
		return authority, nil
	}
	if authority, err = authority.Successor(k.Now()); err != nil {
		return nil, err
	}
	delete(secret.Annotations, AnnotationRotate)
	if secret.Data, err = authority.Encode(); err != nil {
		return nil, err
	}
	k.Logger.Info("Rotating the gateway's CA", "pin", pki.Pin(authority.Root()))
	return authority, k.client.Update(ctx, secret)
}

// create puts back a CA that was deleted under a running hub: a new one would lock every spoke out.
func (k *keeper) create(ctx context.Context, secret *corev1.Secret) (authority *pki.Authority, err error) {
	if held := k.current.Load(); held != nil {
		authority = held.Authority
	} else if authority, err = pki.NewAuthority(k.Now()); err != nil {
		return nil, err
	}
	if secret.Data, err = authority.Encode(); err != nil {
		return nil, err
	}
	k.Logger.Info("Storing the gateway's CA, whose Secret is missing", "pin", pki.Pin(authority.Root()))
	return authority, k.client.Create(ctx, secret)
}

// publish corrects an existing notice on one replica only, so that replicas with different flags do not fight.
func (k *keeper) publish(ctx context.Context, authority *pki.Authority) error {
	wanted := join.Notice{URL: k.URL, CA: string(pki.EncodeCertificates(authority.Root())), Chart: k.SpokeChart, Image: k.SpokeImage}.Data()
	published := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: join.NoticeKey.Namespace, Name: join.NoticeKey.Name}}
	err := k.Platform.GetAPIReader().Get(ctx, join.NoticeKey, published)
	switch {
	case apierrors.IsNotFound(err):
		published.Data = wanted
		return k.client.Create(ctx, published)
	case err != nil || maps.Equal(published.Data, wanted) || !k.Ownership.Owns(join.NoticeKey):
		return err
	}
	published.Data = wanted
	return k.client.Update(ctx, published)
}
