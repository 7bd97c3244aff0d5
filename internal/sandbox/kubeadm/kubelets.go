package kubeadm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const retryDelay = time.Second

// Kubelets are those of one cluster.
type Kubelets struct {
	changed chan struct{}

	mu    sync.Mutex
	known map[string]kubelet
}

type kubelet struct {
	Node
	on bool
}

// NewKubelets returns none yet.
func NewKubelets() *Kubelets {
	return &Kubelets{changed: make(chan struct{}, 1), known: map[string]kubelet{}}
}

// Start has a Node registered and kept up.
func (k *Kubelets) Start(node Node) { k.set(kubelet{Node: node, on: true}) }

// Stop lets a Node fall silent. Deleting it is left to Cluster API.
func (k *Kubelets) Stop(node Node) { k.set(kubelet{Node: node}) }

func (k *Kubelets) set(one kubelet) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.known[one.Name] = one
	k.wake()
}

func (k *Kubelets) wake() {
	select {
	case k.changed <- struct{}{}:
	default:
	}
}

// Run simulates the kubelets until ctx ends, and logs failed requests to the logr.Logger in ctx.
func (k *Kubelets) Run(ctx context.Context, config *rest.Config) error {
	c, err := client.NewWithWatch(config, client.Options{})
	if err != nil {
		return err
	}
	m := mirror.New(c)
	mirror.Add(m, &corev1.Node{}, &corev1.NodeList{})
	mirror.Add(m, &corev1.Pod{}, &corev1.PodList{})
	mirror.Add(m, &appsv1.DaemonSet{}, &appsv1.DaemonSetList{})
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return m.Until(running, func() (bool, error) { k.wake(); return false, nil }) })
	for running.Err() == nil {
		select {
		case <-running.Done():
		case <-k.changed:
			if err := k.settle(running, c); err != nil && running.Err() == nil {
				logr.FromContextOrDiscard(ctx).Error(err, "A kubelet's request failed")
				time.AfterFunc(retryDelay, k.wake)
			}
		}
	}
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func (k *Kubelets) settle(ctx context.Context, c client.Client) error {
	daemonSets, pods := &appsv1.DaemonSetList{}, &corev1.PodList{}
	if err := errors.Join(c.List(ctx, daemonSets), c.List(ctx, pods)); err != nil {
		return err
	}
	network := slices.ContainsFunc(daemonSets.Items, func(d appsv1.DaemonSet) bool { return d.Spec.Template.Spec.HostNetwork })
	// The lock keeps a kubelet from registering again after Stop has returned.
	k.mu.Lock()
	defer k.mu.Unlock()
	var failures []error
	for _, one := range k.known {
		// After a conflict, the watch has a newer event on its way.
		if err := errors.Join(one.settleNode(ctx, c, network), one.settlePods(ctx, c, pods.Items)); err != nil && !apierrors.IsConflict(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (k kubelet) settleNode(ctx context.Context, c client.Client, network bool) error {
	ready := readiness(k.on, network)
	node := &corev1.Node{}
	err := c.Get(ctx, client.ObjectKey{Name: k.Name}, node)
	switch {
	case apierrors.IsNotFound(err) && k.on:
		node = k.object().DeepCopy()
		report(node, ready)
		return c.Create(ctx, node)
	case err != nil || workloads.IsHeld(node):
		return client.IgnoreNotFound(err)
	case report(node, ready):
		return c.Status().Update(ctx, node)
	case ready.Status == corev1.ConditionTrue && untaint(node):
		return c.Update(ctx, node)
	}
	return nil
}

// settlePods ends the Node's Pods that are being deleted, which a drain waits for, and all of a host that is off.
func (k kubelet) settlePods(ctx context.Context, c client.Client, pods []corev1.Pod) error {
	var failures []error
	for _, pod := range pods {
		ended := pod.DeletionGracePeriodSeconds != nil && *pod.DeletionGracePeriodSeconds == 0
		if pod.Spec.NodeName == k.Name && !ended && (pod.DeletionTimestamp != nil || !k.on) {
			failures = append(failures, client.IgnoreNotFound(c.Delete(ctx, &pod, client.GracePeriodSeconds(0), client.Preconditions{UID: &pod.UID})))
		}
	}
	for _, static := range k.staticPods() {
		if k.on && !slices.ContainsFunc(pods, func(p corev1.Pod) bool { return p.Namespace == static.Namespace && p.Name == static.Name }) {
			failures = append(failures, c.Create(ctx, static))
		}
	}
	return errors.Join(failures...)
}
