package workloads_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const (
	goodImage   = "example.org/app:v1"
	brokenImage = "example.org/app:v2-broken"
)

var (
	fleet *clusters.Set
	shoot client.Client
)

func TestMain(m *testing.M) {
	os.Exit(sandboxtest.Main(m, sandboxtest.Options{Shoots: 1, SkipOnboarding: true, Audit: true}, &fleet,
		func(_ context.Context, set *clusters.Set) (err error) {
			shoot, err = client.New(set.Shoots[0].Config(), client.Options{})
			return err
		}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// awaitStatus waits until kstatus gives the verdict, with a message that contains text. It refreshes obj.
func awaitStatus(t *testing.T, c client.Client, obj client.Object, want status.Status, text string) {
	t.Helper()
	kind, err := c.GroupVersionKindFor(obj)
	check(t, err)
	live := &unstructured.Unstructured{} // kstatus takes nothing else.
	live.SetGroupVersionKind(kind)
	sandboxtest.Eventually(t, func() error {
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(obj), live); err != nil {
			return err
		}
		result, err := status.Compute(live)
		if err == nil && (result.Status != want || !strings.Contains(result.Message, text)) {
			return fmt.Errorf("got %s (%s), want %s (%s)", result.Status, result.Message, want, text)
		}
		return err
	})
	check(t, c.Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
}

// wantWrites checks how often the simulator has written obj. It first sees
// another object of the kind through, which shows that all earlier events are handled.
func wantWrites(t *testing.T, kind workload, obj client.Object, want int) {
	t.Helper()
	later, _ := kind(brokenImage)
	check(t, shoot.Create(t.Context(), later))
	awaitStatus(t, shoot, later, status.FailedStatus, "")

	writes, err := fleet.Shoots[0].Writes(t.Context())
	check(t, err)
	writes = slices.DeleteFunc(writes, func(w clusters.Write) bool { return w.User != clusters.SimulatorUser || w.Name != obj.GetName() })
	if len(writes) != want || slices.ContainsFunc(writes, func(w clusters.Write) bool { return w.Subresource != "status" }) {
		t.Errorf("the simulator made %v, want %d writes of status", writes, want)
	}
}

func TestServingWorkloadsFollowTheirImage(t *testing.T) {
	for name, kind := range map[string]workload{
		"Deployment": deployment, "StatefulSet": statefulSet, "DaemonSet": daemonSet, "ReplicaSet": replicaSet,
		"Pod": pod(corev1.RestartPolicyAlways),
	} {
		t.Run(name, func(t *testing.T) {
			obj, spec := kind(goodImage)
			check(t, shoot.Create(t.Context(), obj))
			awaitStatus(t, shoot, obj, status.CurrentStatus, "")

			spec.Containers[0].Image = brokenImage
			check(t, shoot.Update(t.Context(), obj))
			awaitStatus(t, shoot, obj, status.FailedStatus, brokenImage)

			spec.Containers[0].Image = goodImage
			check(t, shoot.Update(t.Context(), obj))
			awaitStatus(t, shoot, obj, status.CurrentStatus, "")

			wantWrites(t, kind, obj, 3)
		})
	}
}

func TestFinishingWorkloads(t *testing.T) {
	for _, tc := range []struct {
		name string
		kind workload
		done string
	}{
		{"Job", job(batchv1.JobSpec{}), "Job Completed. succeeded: 1/1"},
		{"work queue Job", job(batchv1.JobSpec{Parallelism: new(int32(2))}), "succeeded: 2/2"},
		{"indexed Job", job(batchv1.JobSpec{Completions: new(int32(3)), CompletionMode: new(batchv1.IndexedCompletion)}), "succeeded: 3/3"},
		{"Pod that never restarts", pod(corev1.RestartPolicyNever), "completed successfully"},
		{"Pod that restarts on failure", pod(corev1.RestartPolicyOnFailure), "completed successfully"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			good, _ := tc.kind(goodImage)
			broken, _ := tc.kind(brokenImage)
			check(t, errors.Join(shoot.Create(t.Context(), good), shoot.Create(t.Context(), broken)))
			awaitStatus(t, shoot, good, status.CurrentStatus, tc.done)
			awaitStatus(t, shoot, broken, status.FailedStatus, brokenImage)
			wantWrites(t, tc.kind, good, 1)
			wantWrites(t, tc.kind, broken, 1)
		})
	}
}

func TestHeldAndSuspendedJobsWait(t *testing.T) {
	kind := job(batchv1.JobSpec{})
	held, _ := kind(goodImage)
	held.SetAnnotations(map[string]string{workloads.HoldAnnotation: "true"})
	suspended, _ := job(batchv1.JobSpec{Suspend: new(true)})(goodImage)
	for _, obj := range []client.Object{held, suspended} {
		check(t, shoot.Create(t.Context(), obj))
		wantWrites(t, kind, obj, 0)
		awaitStatus(t, shoot, obj, status.InProgressStatus, "")
	}

	held.SetAnnotations(nil)
	check(t, shoot.Update(t.Context(), held))
	awaitStatus(t, shoot, held, status.CurrentStatus, "Job Completed")
}

func TestClaimIsBoundAndCanBeDeleted(t *testing.T) {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta(), Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}},
	}}
	check(t, shoot.Create(t.Context(), claim))
	awaitStatus(t, shoot, claim, status.CurrentStatus, "Bound")

	check(t, shoot.Delete(t.Context(), claim))
	sandboxtest.Eventually(t, func() error {
		if err := shoot.Get(t.Context(), client.ObjectKeyFromObject(claim), claim); err != nil {
			return client.IgnoreNotFound(err)
		}
		return fmt.Errorf("the claim is held by %v", claim.Finalizers)
	})
}

func TestLoadBalancerGetsALoopbackIngress(t *testing.T) {
	service := &corev1.Service{ObjectMeta: meta(), Spec: corev1.ServiceSpec{Type: corev1.ServiceTypeLoadBalancer, Ports: []corev1.ServicePort{{Port: 80}}}}
	check(t, shoot.Create(t.Context(), service))
	sandboxtest.Eventually(t, func() error {
		err := shoot.Get(t.Context(), client.ObjectKeyFromObject(service), service)
		if ingress := service.Status.LoadBalancer.Ingress; err == nil && (len(ingress) != 1 || ingress[0].IP != "127.0.0.1") {
			return fmt.Errorf("ingress is %v", ingress)
		}
		return err
	})
}

func TestStockHelmWaitsAndRunsHooks(t *testing.T) {
	t.Parallel()
	namespace := &corev1.Namespace{ObjectMeta: meta()}
	check(t, shoot.Create(t.Context(), namespace))
	helm := func(args ...string) (string, error) {
		output, err := exec.CommandContext(t.Context(), sandboxtest.Helm(t), append(args, "app", "testdata/chart", "--wait",
			"--namespace", namespace.Name, "--kubeconfig", fleet.Shoots[0].KubeconfigPath)...).CombinedOutput()
		return string(output), err
	}
	if output, err := helm("install"); err != nil {
		t.Fatalf("install: %v\n%s", err, output)
	}
	if output, err := helm("upgrade", "--set", "hookTag=broken"); err == nil || !strings.Contains(output, "pre-upgrade hooks failed") {
		t.Errorf("an upgrade with a broken hook: %v\n%s", err, output)
	}
}

// The platform has no simulator of its own, so this one is not restarted with the cluster.
func TestRunOutlastsAnOutage(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cluster := fleet.Platform
	platform, err := client.New(cluster.Config(), client.Options{})
	check(t, err)
	wantSimulated := func() {
		obj, _ := deployment(goodImage)
		check(t, platform.Create(ctx, obj))
		awaitStatus(t, platform, obj, status.CurrentStatus, "")
	}
	result := make(chan error, 1)
	go func() { result <- workloads.Run(ctx, cluster.Config()) }()

	wantSimulated()
	cluster.Stop()
	check(t, cluster.Start(ctx))
	wantSimulated()

	cancel()
	check(t, <-result)
}
