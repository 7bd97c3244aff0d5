package mirror

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestUntil(t *testing.T) {
	cluster := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}).Platform
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	key := client.ObjectKey{Namespace: "default", Name: "watched"}
	start := func(t *testing.T, config *rest.Config) (client.Client, *Mirror, Objects[*corev1.ConfigMap]) {
		c, err := client.NewWithWatch(config, client.Options{})
		if err != nil {
			t.Fatal(err)
		}
		m := New(c)
		return c, m, Add(m, &corev1.ConfigMap{}, &corev1.ConfigMapList{}, Named(key))
	}

	t.Run("sees absence, and a change after an outage", func(t *testing.T) {
		c, m, objects := start(t, cluster.Config())
		if err := c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: "other"}}); err != nil {
			t.Fatal(err)
		}
		created := false
		err := m.Until(ctx, func() (bool, error) {
			if objects.One() != nil || created {
				return objects.One() != nil, nil
			}
			created = true
			cluster.Stop()
			if err := cluster.Start(ctx); err != nil {
				return false, err
			}
			return false, c.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}})
		})
		if err != nil || !created {
			t.Errorf("got %v, having seen absence: %t", err, created)
		}
	})

	t.Run("does not wait for rights", func(t *testing.T) {
		config := cluster.Config()
		config.Impersonate.UserName = "someone"
		_, m, _ := start(t, config)
		if err := m.Until(ctx, func() (bool, error) { return true, nil }); !apierrors.IsForbidden(err) {
			t.Errorf("got %v", err)
		}
	})
}
