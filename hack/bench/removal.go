package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// closedConnectionLife covers HTTP/2's idle timer, which keeps a closed connection's buffers for 90 s.
const closedConnectionLife = 100 * time.Second

// collected samples the hub after garbage collections. No figure for resident memory comes from it.
func (t *trial) collected(ctx context.Context) (samples, error) {
	// Pools let go only at the second.
	for range 2 {
		if _, err := get(ctx, "http://"+t.profile+"/debug/pprof/heap?gc=1"); err != nil {
			return nil, err
		}
	}
	return t.sample(ctx)
}

// churn registers and removes the fleet once, without releases.
func (t *trial) churn(ctx context.Context) error { return t.comeAndGo(ctx, "registered and removed") }

// churnAgain tells a leak, which grows each time, from tables that have kept their largest size.
func (t *trial) churnAgain(ctx context.Context) error {
	return t.comeAndGo(ctx, "again registered and removed")
}

func (t *trial) comeAndGo(ctx context.Context, what string) (err error) {
	// Workers start after the hub has its shards.
	if err = t.awaitQuiet(ctx); err != nil {
		return err
	}
	if t.empty, err = t.collected(ctx); err != nil {
		return err
	}
	if err = t.registerAll(ctx); err != nil {
		return err
	}
	return t.remove(ctx, what)
}

func (t *trial) removeAll(ctx context.Context) error {
	return t.remove(ctx, "removed with its releases")
}

func (t *trial) remove(ctx context.Context, what string) error {
	err := inParallel(t.size, func(i int) error {
		named := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: shootName(i)}
		return t.platform.Delete(ctx, &fleet.Shoot{ObjectMeta: named})
	})
	err = errors.Join(err, awaitCount(ctx, t.hub, &fleet.Shoot{}, &fleet.ShootList{}, 0, func(*fleet.Shoot) bool { return true }),
		t.platform.DeleteAllOf(ctx, &corev1.Secret{}, client.InNamespace(metav1.NamespaceDefault)), t.awaitQuiet(ctx))
	const goroutines, heap = "go_goroutines", "go_memstats_heap_alloc_bytes"
	// Tables keep their size, and the platform's events are remembered for minutes.
	limit := t.empty[heap] + 4*mebibyte + 8<<10*float64(t.size)
	var after samples
	sampleErr := wait.PollUntilContextTimeout(ctx, 5*time.Second, closedConnectionLife, true, func(context.Context) (_ bool, err error) {
		after, err = t.collected(ctx)
		return after[heap] <= limit, err
	})
	if wait.Interrupted(sampleErr) {
		sampleErr = ctx.Err()
	}
	t.saveProfile(ctx, fmt.Sprintf("%d-%s-heap", t.size, strings.Fields(what)[0]), "heap")
	t.saveProfile(ctx, fmt.Sprintf("%d-%s-goroutines", t.size, strings.Fields(what)[0]), "goroutine")
	t.report.target("goroutines, "+what, after[goroutines] <= t.empty[goroutines]+10, "as before", "%.0f, from %.0f", after[goroutines], t.empty[goroutines])
	t.report.target("heap, "+what, after[heap] <= limit, fmt.Sprintf("as before, within %.0f MiB", (limit-t.empty[heap])/mebibyte), "%.0f MiB, from %.0f", after[heap]/mebibyte, t.empty[heap]/mebibyte)
	return errors.Join(err, sampleErr)
}
