//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestShootConnections(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 2, Unregistered: true})
	first, second := f.Shoots[0], f.Shoots[1]
	proxy := harness.NewProxy(t, second)
	direct := registerCluster(t, f, harness.Namespace, "direct", first)
	proxied := writeShoot(t, f, "proxied", proxy.Kubeconfig(t))
	f.AwaitReady(t, proxied)

	harness.Step(t, "a black hole delays no other shoot", func(t *testing.T) {
		proxy.BlackHole()
		// More than the controller has workers.
		stuck := make([]*fleet.AccessRequest, 70)
		for i := range stuck {
			stuck[i] = viewRequest(fmt.Sprint("stuck-", i), "proxied")
			stuck[i].Labels = map[string]string{"stuck": "true"}
			harness.Check(t, f.Platform.Create(t.Context(), stuck[i]))
		}
		harness.Eventually(t, func() error {
			if proxy.Hanging() == 0 {
				return errors.New("no request hangs yet")
			}
			return nil
		})
		grantAccess(t, f, viewRequest("unhindered", "direct")).awaitWorks(t)
		// The workers would be freed only by the hub's giving up on the black hole, which has not happened yet.
		if harness.Check(t, f.Platform.Refresh(t, proxied)); !proxied.Status.IsTrue(common.ConditionReady, proxied.Generation) {
			t.Error("the other shoot was served only after the black hole was given up")
		}
		installExampleOn(t, f, "web", "direct")

		f.AwaitNotReady(t, proxied, "Unreachable")
		harness.Check(t, f.Platform.DeleteAllOf(t.Context(), &fleet.AccessRequest{}, client.InNamespace(harness.Namespace), client.MatchingLabels{"stuck": "true"}))
		proxy.LeadTo(t, second)
		for _, request := range stuck {
			f.Platform.AwaitGone(t, request)
		}
	})
	harness.Step(t, "an outage is reported, revocation waits for it, and the hub reconnects", func(t *testing.T) {
		request := viewRequest("outage", "direct")
		holder := grantAccess(t, f, request)
		first.Stop()
		harness.Contains(t, f.AwaitNotReady(t, direct, "Unreachable").Message, first.Config().Host)
		f.AwaitNotReady(t, request, "ShootNotReady")
		harness.Check(t, f.Platform.Delete(t.Context(), request))
		harness.Contains(t, f.AwaitNotReady(t, request, "RevocationPending").Message, fleet.AnnotationAbandon)

		harness.Check(t, first.Start(t.Context()))
		f.AwaitReady(t, direct)
		f.Platform.AwaitGone(t, request)
		holder.awaitRefused(t)
		installExampleOn(t, f, "web", "direct", "--set", "message=back")
	})
	harness.Step(t, "a 401 is noticed, and registering again mends it", func(t *testing.T) {
		root := holderOfKubeconfig(t, storedKubeconfig(t, f, harness.Namespace, "direct"))
		harness.Check(t, first.DeleteAllOf(t.Context(), &corev1.Secret{}, client.InNamespace("trellis-access")))
		root.awaitUnknown(t)
		request := viewRequest("after-401", "direct")
		harness.Check(t, f.Platform.Create(t.Context(), request))
		harness.Contains(t, f.AwaitNotReady(t, direct, "Unauthorized").Message, "401", "trellis register direct")
		registerCluster(t, f, harness.Namespace, "direct", first)
		holderOfRequest(t, f, request).awaitWorks(t)
	})
	harness.Step(t, "a paused Shoot gets no change, and is not deleted", func(t *testing.T) {
		f.Platform.Annotate(t, direct, common.AnnotationPaused, "true")
		f.Await(t, direct, common.ConditionPaused, metav1.ConditionTrue, "")
		f.MustTrellis(t, "install", "web", exampleChartPath, "-l", "name=direct", "--set", "message=paused")
		harness.Contains(t, f.AwaitNotReady(t, harness.Named[install.ControllerRegistration]("", "web"), "NoHealthySuccess").Message, "paused")
		harness.Check(t, f.Platform.Delete(t.Context(), direct))
		f.AwaitNotReady(t, direct, "Paused")
		page := harness.Named[corev1.ConfigMap]("web", "web")
		if harness.Check(t, first.Refresh(t, page)); page.Data["index.html"] != "back" {
			t.Errorf("the paused shoot has %v", page.Data)
		}
		f.Platform.Annotate(t, direct, common.AnnotationPaused, "")
		f.Platform.AwaitGone(t, direct)
		first.AwaitGone(t, harness.Named[corev1.Namespace]("", "trellis-access"))
	})

	request := viewRequest("moving", "proxied")
	harness.Step(t, "a changed kubeconfig is picked up", func(t *testing.T) {
		holder := grantAccess(t, f, request)
		storeKubeconfig(t, f, "proxied", []byte("kind: Config"))
		f.AwaitNotReady(t, proxied, "InvalidKubeconfig")
		storeKubeconfig(t, f, "proxied", adminKubeconfig(t, second))
		harness.Contains(t, f.AwaitReady(t, proxied).Message, second.Config().Host)
		holder = awaitNewToken(t, f, request, holder)
		holder.awaitRights(t, map[string]bool{"list pods default": true, "get secrets default": false})

		// From one working kubeconfig straight to another.
		storeKubeconfig(t, f, "proxied", proxy.Kubeconfig(t))
		awaitNewToken(t, f, request, holder)
	})
	harness.Step(t, "an endpoint that leads to another cluster gets no write until that is accepted", func(t *testing.T) {
		deployment := installExampleOn(t, f, "moved", "proxied")
		f.AwaitReady(t, request)
		proxy.LeadTo(t, first)
		writes := proxy.Writes()
		waiting := viewRequest("while-moved", "proxied")
		harness.Check(t, f.Platform.Create(t.Context(), waiting))
		stalled := f.Await(t, proxied, common.ConditionStalled, metav1.ConditionTrue, "ClusterChanged")
		harness.Contains(t, stalled.Message, clusterIdentity(t, second), fleet.AnnotationClusterID+"="+clusterIdentity(t, first))
		f.AwaitNotReady(t, waiting, "ShootNotReady")
		f.AwaitNotReady(t, &installationsOfShoot(t, f, proxied)[0], "")
		if extra := proxy.Writes() - writes; extra != 0 {
			t.Errorf("%d writes reached the other cluster", extra)
		}

		// The old cluster is taken until its Shoot lets go of it.
		heir := writeShoot(t, f, "heir", adminKubeconfig(t, second))
		f.AwaitNotReady(t, heir, "DuplicateCluster")
		f.Platform.Annotate(t, proxied, fleet.AnnotationClusterID, "neither")
		f.AwaitReady(t, heir)

		f.Platform.Annotate(t, proxied, fleet.AnnotationClusterID, clusterIdentity(t, first))
		if f.AwaitReady(t, proxied); proxied.Status.ClusterID != clusterIdentity(t, first) {
			t.Errorf("status.clusterID is %s", proxied.Status.ClusterID)
		}
		f.AwaitReady(t, waiting)
		first.AwaitExists(t, deployment)
	})
}
