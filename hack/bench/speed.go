package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// The hub may take at most these shares of what stock helm takes.
const (
	wallTarget = 4
	cpuTarget  = 10
)

const driftSamples = 100

// upgraded changes the benchmark's pods, and those of ingress-nginx.
var upgraded = []string{"--set", "image.tag=2.0.0,controller.podAnnotations.bench=upgraded"}

type cost struct{ wall, cpu time.Duration }

// race is the same installs done in three ways, on real API servers.
type race struct {
	*bench
	helm    string
	fleet   *clusters.Set
	objects int
}

// way installs or upgrades releases on every server, with helm's flags for values.
type way func(ctx context.Context, releases []string, flags ...string) (cost, error)

func (b *bench) speed(ctx context.Context) error {
	clients, err := binaries.FindClients(ctx, os.Stderr)
	if err != nil {
		return err
	}
	servers, stop, err := b.startServers(ctx, b.shoots)
	if err != nil {
		return err
	}
	defer stop()
	r := &race{bench: b, helm: clients.Helm, fleet: servers}

	// A server builds its OpenAPI documents at the first request, which would count against whoever goes first.
	progress("Warming the servers up")
	if _, err := r.byHelm(ctx, []string{"warm"}); err != nil {
		return err
	}
	bare, bareErr := r.run(ctx, "bare", r.byBareApplies)
	helm, helmErr := r.run(ctx, "helm", r.byHelm)
	h, err := b.startHub(ctx, servers.Platform)
	if err = errors.Join(err, bareErr, helmErr); err != nil {
		return err
	}
	defer h.group.Close()
	if err := r.registerAll(ctx, h); err != nil {
		return err
	}
	var profiling sync.WaitGroup
	profiling.Go(func() { h.saveProfile(ctx, "speed-cpu", "profile?seconds=20") })
	own, err := r.run(ctx, "hub", h.install)
	if profiling.Wait(); err != nil {
		return err
	}
	b.report.heading("%s %s (%d objects, %d KB) as %d releases on %d API servers", b.archive.Name, b.archive.Version, r.objects, len(b.archive.Data)/1000, b.releases, b.shoots)
	for i, step := range []string{"install", "upgrade"} {
		r.compare(step, bare[i], helm[i], own[i])
	}
	return r.repairs(ctx)
}

func (r *race) registerAll(ctx context.Context, h *hub) error {
	return h.register(ctx, r.shoots, func(i int) (*fleet.Shoot, []byte) {
		// An empty kubeconfig shows in the Shoot.
		kubeconfig, _ := os.ReadFile(r.fleet.Shoots[i].KubeconfigPath)
		return &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: r.fleet.Shoots[i].Name}}, kubeconfig
	})
}

func (r *race) run(ctx context.Context, name string, install way) (costs [2]cost, err error) {
	progress("Measuring %s", name)
	releases := make([]string, r.releases)
	for i := range releases {
		releases[i] = fmt.Sprintf("%s-%d", name, i+1)
	}
	for i, flags := range [][]string{nil, upgraded} {
		if costs[i], err = install(ctx, releases, flags...); err == nil {
			err = r.verify(ctx, releases, int64(i+1))
		}
		if err != nil {
			return costs, fmt.Errorf("%s: %w", name, err)
		}
	}
	return costs, nil
}

// verify checks that a way really did what it was timed for.
func (r *race) verify(ctx context.Context, releases []string, generation int64) error {
	for _, shoot := range r.fleet.Shoots {
		for _, release := range releases {
			if workload, err := workloadOf(ctx, kubernetes.NewForConfigOrDie(shoot.Config()), release); err != nil {
				return fmt.Errorf("%s: %w", shoot.Name, err)
			} else if workload.Generation != generation {
				return fmt.Errorf("%s: the Deployment of %s has generation %d, want %d", shoot.Name, release, workload.Generation, generation)
			}
		}
	}
	return nil
}

func workloadOf(ctx context.Context, shoot kubernetes.Interface, release string) (*appsv1.Deployment, error) {
	found, err := shoot.AppsV1().Deployments(release).List(ctx, metav1.ListOptions{})
	if err != nil || len(found.Items) == 0 {
		return nil, errors.Join(err, fmt.Errorf("release %s has no Deployment", release))
	}
	return &found.Items[0], nil
}

func (r *race) compare(step string, bare, helm, own cost) {
	for i, way := range []cost{bare, helm, own} {
		name := []string{"bare server-side applies", "helm upgrade --install", "trellis install --wait"}[i]
		r.report.figure(step+", "+name, "%.1f s, %d ms of own CPU each", way.wall.Seconds(), way.cpu.Milliseconds()/int64(r.releases*r.shoots))
	}
	wall, cpu := helm.wall.Seconds()/own.wall.Seconds(), helm.cpu.Seconds()/own.cpu.Seconds()
	r.report.target(step+", of helm's wall time", wall >= wallTarget, fmt.Sprint("1/", wallTarget), "1/%.1f", wall)
	r.report.target(step+", of helm's CPU", cpu >= cpuTarget, fmt.Sprint("1/", cpuTarget), "1/%.1f", cpu)
	r.report.figure(step+", wall time over bare applies", "%.1f", own.wall.Seconds()/bare.wall.Seconds())
}

// repairs changes one image at a time, and times from before that request until a watch shows it put back.
func (r *race) repairs(ctx context.Context) error {
	var times []time.Duration
	for i := range driftSamples {
		shoot, release := kubernetes.NewForConfigOrDie(r.fleet.Shoots[i%r.shoots].Config()), fmt.Sprint("hub-", i/r.shoots%r.releases+1)
		workload, err := workloadOf(ctx, shoot, release)
		if err != nil {
			return err
		}
		workloads := shoot.AppsV1().Deployments(release)
		events, err := workloads.Watch(ctx, metav1.ListOptions{ResourceVersion: workload.ResourceVersion, TimeoutSeconds: new(int64(60))})
		if err != nil {
			return err
		}
		began, repaired := time.Now(), false
		_, err = workloads.Patch(ctx, workload.Name, types.JSONPatchType,
			[]byte(`[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "drifted"}]`), metav1.PatchOptions{FieldManager: "kubectl-edit"})
		for event := range events.ResultChan() {
			if seen, ok := event.Object.(*appsv1.Deployment); err != nil || ok && seen.Generation == workload.Generation+2 {
				repaired = true
				break
			}
		}
		times = append(times, time.Since(began))
		if events.Stop(); err != nil || !repaired {
			return errors.Join(err, fmt.Errorf("the drift in %s was not repaired", release))
		}
	}
	slices.Sort(times)
	p95 := times[len(times)*95/100-1]
	r.report.target("drift repair", p95 < time.Second, "1 s at p95", "%d ms at p50, %d ms at p95", times[len(times)/2].Milliseconds(), p95.Milliseconds())
	return nil
}
