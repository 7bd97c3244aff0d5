//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

const revocationGrace = 10 * time.Second

// awaitConverged waits until all that was asked for is so, all at one look.
func (c *chaos) awaitConverged() {
	c.t.Helper()
	began := time.Now()
	harness.Eventually(c.t, func() error {
		c.restartReplicas()
		c.observeTokens()
		var open []error
		for _, w := range slices.Concat(c.lasting, c.passing) {
			open = append(open, c.isReady(c.Platform, w.registration()))
			for _, shoot := range c.Shoots {
				open = append(open, c.runs(w, shoot))
			}
		}
		for _, claim := range c.claims {
			open = append(open, c.isReady(c.Onboarding, claim))
		}
		for _, g := range c.grants {
			if g.revoked || g.use(c.t.Context()) != nil {
				open = append(open, fmt.Errorf("the token of %T %s: revoked %t, and %w", g.object, g.object.GetName(), g.revoked, g.use(c.t.Context())))
			}
		}
		c.removed = slices.DeleteFunc(c.removed, func(r removal) bool { return apierrors.IsNotFound(r.cluster.Refresh(c.t, r.object)) })
		for _, r := range c.removed {
			open = append(open, fmt.Errorf("%s: %T %s is still there: %v", r.cluster.Name, r.object, r.object.GetName(), conditionsOf(r.object)))
		}
		for _, shoot := range c.Shoots {
			open = append(open, c.isReady(c.Platform, harness.Named[fleet.Shoot](harness.Namespace, shoot.Name)), c.hasNothingPending(shoot))
		}
		return errors.Join(open...)
	})
	c.t.Logf("converged after %s", time.Since(began).Round(time.Second))
}

func conditionsOf(object client.Object) []metav1.Condition {
	if ours, ok := object.(harness.Object); ok {
		return ours.CommonStatus().Conditions
	}
	return nil
}

func (c *chaos) isReady(cluster *harness.Cluster, object harness.Object) error {
	if err := cluster.Refresh(c.t, object); err != nil || object.CommonStatus().IsTrue(common.ConditionReady, object.GetGeneration()) {
		return err
	}
	return fmt.Errorf("%T %s is not ready: %v", object, object.GetName(), conditionsOf(object))
}

func (c *chaos) runs(w *wanted, shoot *harness.Cluster) error {
	config := w.configMap()
	if err := shoot.Refresh(c.t, config); err != nil {
		return fmt.Errorf("%s: %w", shoot.Name, err)
	}
	return errors.Join(sameAs(shoot.Name+": "+w.name, config.Data["version"]+" "+config.Data["message"], w.version+" "+w.message), c.isReady(c.Platform, w.installation(shoot)))
}

func (c *chaos) hasNothingPending(shoot *harness.Cluster) error {
	records := &corev1.SecretList{}
	err := shoot.List(c.t.Context(), records, client.MatchingLabels{"owner": "helm"})
	for _, record := range records.Items {
		if status := record.Labels["status"]; !slices.Contains([]string{"deployed", "superseded", "failed"}, status) || c.uninstalled[record.Namespace] != nil {
			err = errors.Join(err, fmt.Errorf("%s: the record %s is %s", shoot.Name, record.Name, status))
		}
	}
	return err
}

// wantNothingLost reads the shoots' audit logs. Hooks and old records are all that an upgrade deletes.
func (c *chaos) wantNothingLost() {
	for i, shoot := range c.Shoots {
		for at, write := range shoot.HubWrites(c.t) {
			release := write.Namespace
			if write.Resource == "namespaces" {
				release = write.Name
			}
			isRelease := strings.HasPrefix(release, "round-") || slices.ContainsFunc(c.lasting, func(w *wanted) bool { return w.name == release })
			wasAsked := c.uninstalled[release] != nil && at >= c.uninstalled[release][i]
			if isRelease && !wasAsked && strings.HasPrefix(write.Verb, "delete") && write.Resource != "jobs" && !strings.HasPrefix(write.Name, "sh.helm.release.") {
				c.t.Errorf("%s: nobody asked for this: %s", shoot.Name, write)
			}
		}
	}
}

// passwordLog holds the first value seen of each generated password.
type passwordLog struct{ first sync.Map }

// watch fails the test if a password on the shoot ever has a second value.
func (l *passwordLog) watch(t *testing.T, shoot *harness.Cluster) {
	see := func(secret *corev1.Secret) {
		where, password := shoot.Name+"/"+secret.Namespace, string(secret.Data["password"])
		if first, _ := l.first.LoadOrStore(where, password); first != password {
			t.Errorf("the password in %s has changed", where)
		}
	}
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: cache.NewListWatchFromClient(shoot.Clientset.CoreV1().RESTClient(), "secrets", "", fields.OneTermEqualSelector("metadata.name", "password")),
		ObjectType:    &corev1.Secret{},
		Handler: cache.ResourceEventHandlerFuncs{
			AddFunc:    func(secret any) { see(secret.(*corev1.Secret)) },
			UpdateFunc: func(_, secret any) { see(secret.(*corev1.Secret)) },
		},
	})
	var running sync.WaitGroup
	running.Go(func() { informer.RunWithContext(t.Context()) })
	t.Cleanup(running.Wait)
}

func (l *passwordLog) count() (count int) {
	for range l.first.Range {
		count++
	}
	return count
}

// grant is an AccessRequest or an AccessClaim, and somebody who copies its token as soon as there is one.
type grant struct {
	home    *harness.Cluster
	object  client.Object
	revoked bool
	// gone is when the object was first found missing, which is the hub's word that access has ended.
	gone      time.Time
	holder    kubernetes.Interface
	namespace string
}

var errNoToken = errors.New("none was issued")

func (g *grant) use(ctx context.Context) error {
	if g.holder == nil {
		return errNoToken
	}
	_, err := g.holder.CoreV1().Pods(g.namespace).List(ctx, metav1.ListOptions{})
	return err
}

// observeTokens drops each revoked grant whose token a shoot has refused. What is down just now is asked again later.
func (c *chaos) observeTokens() {
	c.grants = slices.DeleteFunc(c.grants, func(g *grant) bool {
		if err := g.home.Refresh(c.t, g.object); err == nil && g.holder == nil {
			c.copyToken(g)
		} else if apierrors.IsNotFound(err) && g.gone.IsZero() {
			g.gone = time.Now()
		}
		if g.gone.IsZero() {
			return false
		}
		overdue, err := time.Since(g.gone) > revocationGrace, g.use(c.t.Context())
		if err == nil && overdue || !g.revoked {
			c.t.Fatalf("%T %s has been gone for %s, revoked: %t, and its token gives: %v", g.object, g.object.GetName(), time.Since(g.gone), g.revoked, err)
		}
		refused := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
		if refused {
			c.refused++
		}
		return refused || errors.Is(err, errNoToken)
	})
}

// copyToken takes the token straight to its shoot, so that no fault of the route hides that it works.
func (c *chaos) copyToken(g *grant) {
	var ref *common.Reference
	switch object := g.object.(type) {
	case *fleet.AccessRequest:
		ref = object.Status.SecretRef
	case *fleet.AccessClaim:
		ref = object.Status.SecretRef
	}
	secret := &corev1.Secret{}
	if ref == nil || g.home.Get(c.t.Context(), client.ObjectKey{Namespace: g.object.GetNamespace(), Name: ref.Name}, secret) != nil {
		return
	}
	stored, err := clientcmd.NewClientConfigFromBytes(secret.Data[fleet.KubeconfigKey])
	harness.Check(c.t, err)
	issued, err := stored.ClientConfig()
	harness.Check(c.t, err)
	g.namespace, _, err = stored.Namespace()
	harness.Check(c.t, err)
	direct := rest.AnonymousClientConfig(c.Shoots[slices.IndexFunc(c.routes, func(route *harness.Route) bool { return route.URL() == issued.Host })].Config())
	direct.BearerToken = issued.BearerToken
	g.holder = kubernetes.NewForConfigOrDie(direct)
}
