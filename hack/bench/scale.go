package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

const (
	scaleServers = 4
	shortIdle    = 2 * time.Minute
	shootChanges = 20
	mebibyte     = 1 << 20
)

var scaleReleases = []string{"r1" + private, "r2" + private, "r3" + private}

// trial is one fleet behind a front.
type trial struct {
	*hub
	front   *front
	servers *clusters.Set
	size    int
	// empty is the hub before it had a shoot.
	empty samples

	// These are compared between sizes.
	setup    time.Duration
	resident float64
	change   cost
}

func (b *bench) scale(ctx context.Context) error {
	small, err := b.try(ctx, b.large/10, (*trial).settle, (*trial).changeSingleShoots, (*trial).loseAFifth)
	if err != nil {
		return err
	}
	// The larger fleet is removed after a restart, which would hide what installs leave behind.
	if _, err := b.try(ctx, b.large/10, (*trial).removeAll); err != nil {
		return err
	}
	large, err := b.try(ctx, b.large, (*trial).settle, (*trial).weighObjects, (*trial).changeSingleShoots,
		(*trial).restart, (*trial).killAReplica, (*trial).removeAll, (*trial).churnAgain)
	if err != nil {
		return err
	}
	b.report.heading("From %d to %d shoots", small.size, large.size)
	setup, memory, change := large.setup.Seconds()/small.setup.Seconds(), large.resident/small.resident, large.change.cpu.Seconds()/small.change.cpu.Seconds()
	b.report.target("time to register and install", setup <= 11, "11 times", "%.1f times", setup)
	b.report.target("resident memory", memory <= 11, "11 times", "%.1f times", memory)
	b.report.target("CPU for a change to one shoot", change <= 1.25, "the same, within a quarter", "%.2f times", change)
	b.report.figure("time for a change to one shoot", "%.2f times", large.change.wall.Seconds()/small.change.wall.Seconds())
	return nil
}

func (b *bench) try(ctx context.Context, size int, steps ...func(*trial, context.Context) error) (*trial, error) {
	servers, stop, err := b.startServers(ctx, scaleServers)
	if err != nil {
		return nil, err
	}
	defer stop()
	t := &trial{servers: servers, size: size}
	if t.front, err = startFront(ctx, servers.Shoots, size); err != nil {
		return nil, err
	}
	defer t.front.close()
	if t.hub, err = b.startHub(ctx, servers.Platform); err != nil {
		return nil, err
	}
	defer t.group.Close()
	b.report.heading("%d shoots with %d releases each, spread over %d API servers by a front", size, len(scaleReleases), scaleServers)
	for _, step := range slices.Concat([]func(*trial, context.Context) error{(*trial).churn, (*trial).build}, steps) {
		if err := step(t, ctx); err != nil {
			return nil, fmt.Errorf("%d shoots: %w\n%s", size, err, t.process.Tail())
		}
	}
	return t, nil
}

func shootName(i int) string { return fmt.Sprintf("shoot-%04d", i) }

func (t *trial) registerAll(ctx context.Context) error {
	return t.register(ctx, t.size, func(i int) (*fleet.Shoot, []byte) {
		shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Name: shootName(i), Labels: map[string]string{"fifth": fmt.Sprint(i % 5)}}}
		shoot.Spec.Vars = &apiextensionsv1.JSON{Raw: []byte(`{"r1": "first", "r2": "first", "r3": "first"}`)}
		return shoot, t.front.kubeconfig(i)
	})
}

func (t *trial) build(ctx context.Context) error {
	registered, err := t.measure(ctx, func() (time.Duration, error) { return 0, t.registerAll(ctx) })
	if err != nil {
		return err
	}
	t.report.figure("register", "%.1f s", registered.wall.Seconds())
	go t.saveProfile(ctx, fmt.Sprint(t.size, "-install-cpu"), "profile?seconds=30")
	before, beforeErr := t.platformWrites(ctx)
	shootsBefore, shootsBeforeErr := t.shootsCPU(ctx)
	installed, err := t.installAll(ctx, "0")
	shootsAfter, shootsAfterErr := t.shootsCPU(ctx)
	after, afterErr := t.platformWrites(ctx)
	installs := t.size * len(scaleReleases)
	t.report.figure("install", "%.1f s, %d ms of own CPU and %.1f writes to the platform each", installed.wall.Seconds(), installed.cpu.Milliseconds()/int64(installs), (after-before)/float64(installs))
	t.report.figure("the shoots' API servers meanwhile", "%d ms of CPU for each install", (shootsAfter-shootsBefore).Milliseconds()/int64(installs))
	t.setup = registered.wall + installed.wall
	return errors.Join(err, beforeErr, afterErr, shootsBeforeErr, shootsAfterErr)
}

func (t *trial) shootsCPU(ctx context.Context) (total time.Duration, _ error) {
	for _, server := range t.servers.Shoots {
		text, err := metricsOf(ctx, server)
		if err != nil {
			return 0, err
		}
		total += parseSamples(text, func(string) bool { return true }).cpu()
	}
	return total, nil
}

func metricsOf(ctx context.Context, server *clusters.Cluster) ([]byte, error) {
	return kubernetes.NewForConfigOrDie(server.Config()).RESTClient().Get().AbsPath("/metrics").DoRaw(ctx)
}

// installAll lets each release read a var of its own.
func (t *trial) installAll(ctx context.Context, round string, flags ...string) (cost, error) {
	var commands [][]string
	for _, release := range scaleReleases {
		commands = append(commands, t.installCommand(release, append(flags, "--set", "config.round=round-"+round+",config.own=${shoot.vars."+release[:2]+"}")...))
	}
	return t.runCommands(ctx, commands)
}

// platformWrites counts by the server's own metrics, without Leases.
func (t *trial) platformWrites(ctx context.Context) (float64, error) {
	text, err := metricsOf(ctx, t.servers.Platform)
	return parseSamples(text, func(line string) bool {
		return !slices.ContainsFunc([]string{`verb="GET"`, `verb="LIST"`, `verb="WATCH"`, `resource="leases"`}, func(label string) bool { return strings.Contains(line, label) })
	})["apiserver_request_total"], err
}

// awaitQuiet returns after two seconds in which the hub has asked the shoots nothing, and has hardly worked.
func (t *trial) awaitQuiet(ctx context.Context) error {
	requests, cpu := int64(-1), time.Duration(0)
	return wait.PollUntilContextTimeout(ctx, 2*time.Second, patience, true, func(ctx context.Context) (bool, error) {
		now, err := t.sample(ctx)
		quiet := requests == t.front.requests.Load() && now.cpu()-cpu < 300*time.Millisecond
		requests, cpu = t.front.requests.Load(), now.cpu()
		return quiet, err
	})
}

// settle watches an idle hub, and then reads its memory.
func (t *trial) settle(ctx context.Context) error {
	if err := t.awaitQuiet(ctx); err != nil {
		return err
	}
	busy, busyErr := t.sample(ctx)
	before, beforeErr := t.platformWrites(ctx)
	shootWrites, window := t.front.writes.Load(), min(t.idle, shortIdle)
	if t.size == t.large {
		window = t.idle
	}
	idle, err := t.measure(ctx, func() (time.Duration, error) {
		select {
		case <-ctx.Done():
		case <-time.After(window):
		}
		return 0, ctx.Err()
	})
	after, afterErr := t.platformWrites(ctx)
	now, sampleErr := t.sample(ctx)
	const resident = "process_resident_memory_bytes"
	share, writes := 100*idle.cpu.Seconds()/idle.wall.Seconds(), int64(after-before)+t.front.writes.Load()-shootWrites
	t.resident = now[resident]
	perShoot := t.resident / mebibyte / float64(t.size)
	t.report.target("idle CPU", share < 5, "5%", "%.1f%% of a core over %s", share, window)
	t.report.target("idle writes, but for Leases", writes == 0, "0", "%d", writes)
	t.report.figure("resident memory", "%.0f MiB idle, %.0f just after the installs, %.0f without shoots", t.resident/mebibyte, busy[resident]/mebibyte, t.empty[resident]/mebibyte)
	if t.size == t.large {
		t.report.target("all of it, for each shoot", perShoot <= 2, "2 MiB", "%.2f MiB, and %.0f goroutines", perShoot, (now["go_goroutines"]-t.empty["go_goroutines"])/float64(t.size))
	}
	t.saveProfile(ctx, fmt.Sprint(t.size, "-idle-heap"), "heap?gc=1")
	t.saveProfile(ctx, fmt.Sprint(t.size, "-idle-goroutines"), "goroutine")
	t.saveProfile(ctx, fmt.Sprint(t.size, "-idle-cpu"), "profile?seconds=30")
	// The idle share is taken off the next figures.
	t.change.cpu = -time.Duration(float64(time.Second) * share / 100)
	return errors.Join(err, busyErr, beforeErr, afterErr, sampleErr)
}

func isReady(i *install.ControllerInstallation) bool {
	return i.Status.IsTrue(common.ConditionReady, i.Generation)
}

// changeSingleShoots edits a var, which upgrades one release, and waits for the registration to report that.
func (t *trial) changeSingleShoots(ctx context.Context) error {
	go t.saveProfile(ctx, fmt.Sprint(t.size, "-change-cpu"), "profile?seconds=5")
	total, err := t.measure(ctx, func() (time.Duration, error) {
		for i := range shootChanges {
			if err := t.changeShoot(ctx, shootName(i%t.size), fmt.Sprint("change-", i)); err != nil {
				return 0, err
			}
		}
		return 0, nil
	})
	t.change = cost{wall: total.wall / shootChanges, cpu: (total.cpu + time.Duration(total.wall.Seconds()*float64(t.change.cpu))) / shootChanges}
	t.report.figure("a change to one shoot", "%d ms, %d ms of CPU", t.change.wall.Milliseconds(), t.change.cpu.Milliseconds())
	return err
}

func (t *trial) changeShoot(ctx context.Context, name, value string) error {
	events, err := t.platform.Watch(ctx, &install.ControllerInstallationList{}, client.MatchingLabels{install.LabelShoot: name, install.LabelSource: scaleReleases[0]},
		// From the server's cache: an old etcd cannot tell a watch that it is up to date.
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return err
	}
	defer events.Stop()
	var before int64
	for event := range events.ResultChan() {
		switch seen, _ := event.Object.(*install.ControllerInstallation); {
		case seen == nil:
		case before == 0:
			before = seen.Generation
			shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
			if err := t.platform.Patch(ctx, shoot, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"vars": {"r1": %q}}}`, value))); err != nil {
				return err
			}
		case seen.Generation > before && isReady(seen):
			return awaitCount(ctx, t.hub, &install.ControllerRegistration{}, &install.ControllerRegistrationList{}, len(scaleReleases), func(r *install.ControllerRegistration) bool {
				return r.Status.IsTrue(common.ConditionReady, r.Generation)
			})
		}
	}
	return errors.New("the watch ended before the change had arrived")
}
