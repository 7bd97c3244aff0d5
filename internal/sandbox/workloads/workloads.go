// Package workloads stands in for kubelets and workload controllers in a cluster that has neither.
//
// It writes only status. Workloads become ready and Jobs complete, unless the
// tag of one of their images contains "broken": then they fail, with a Stalled
// condition whose message names the image.
package workloads

import (
	"context"
	"fmt"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// HoldAnnotation with the value "true" makes the simulator leave an object untouched.
const HoldAnnotation = "sandbox.trellis.dev/hold"

// IsHeld reports whether every simulator leaves an object alone.
func IsHeld(obj metav1.Object) bool { return obj.GetAnnotations()[HoldAnnotation] == "true" }

// Run simulates the cluster's workloads until ctx ends. It outlasts outages of
// the API server, and logs failed requests to the logr.Logger in ctx, if any.
func Run(ctx context.Context, config *rest.Config) error {
	config = rest.CopyConfig(config)
	config.ContentType = runtime.ContentTypeProtobuf
	config.WarningHandlerWithContext = rest.NoWarnings{}
	clients, err := kubernetes.NewForConfig(config)
	if err != nil {
		return fmt.Errorf("create the workload simulator's client: %w", err)
	}
	apps, batch, core := clients.AppsV1(), clients.BatchV1(), clients.CoreV1()

	var wg sync.WaitGroup
	wg.Go(func() { simulate(ctx, apps.Deployments, settleDeployment) })
	wg.Go(func() { simulate(ctx, apps.StatefulSets, settleStatefulSet) })
	wg.Go(func() { simulate(ctx, apps.DaemonSets, settleDaemonSet) })
	wg.Go(func() { simulate(ctx, apps.ReplicaSets, settleReplicaSet) })
	wg.Go(func() { simulate(ctx, batch.Jobs, settleJob) })
	wg.Go(func() { simulate(ctx, core.Pods, settlePod) })
	wg.Go(func() { simulate(ctx, core.PersistentVolumeClaims, settleClaim) })
	wg.Go(func() { simulate(ctx, core.Services, settleService) })
	wg.Wait()
	return nil
}
