package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// restart kills the hub, and waits until a new one has looked at every release.
func (t *trial) restart(ctx context.Context) error {
	t.process.Kill()
	before, beforeErr := t.platformWrites(ctx)
	began, writes := time.Now(), t.front.writes.Load()
	if err := errors.Join(t.start(), t.awaitMetric(ctx, "trellis_connected_shoots", float64(t.size))); err != nil {
		return err
	}
	connected := time.Since(began)
	quietErr := t.awaitQuiet(ctx)
	t.report.figure("restart", "connected after %.0f s, every object checked after %.0f s", connected.Seconds(), time.Since(began).Seconds())
	now, err := t.sample(ctx)
	after, afterErr := t.platformWrites(ctx)
	writes, renders := t.front.writes.Load()-writes, now["trellis_release_operations_total"]
	t.report.target("its writes and Helm actions", writes == 0 && renders == 0, "0", "%d to shoots, %.0f actions; %.0f writes to the platform", writes, renders, after-before)
	return errors.Join(err, beforeErr, afterErr, quietErr)
}

// killAReplica lets a second replica take its share, and times from its SIGKILL until the first has all shoots again.
func (t *trial) killAReplica(ctx context.Context) error {
	second, err := t.startReplica(t.servers.Platform, "second")
	if err != nil {
		return err
	}
	defer second.group.Close()
	err = wait.PollUntilContextTimeout(ctx, time.Second, patience, true, func(ctx context.Context) (bool, error) {
		const connected = "trellis_connected_shoots"
		// It may not listen yet.
		taken, _ := second.sample(ctx)
		kept, err := t.sample(ctx)
		return taken[connected] > 0 && taken[connected]+kept[connected] == float64(t.size), err
	})
	if err = errors.Join(err, t.awaitQuiet(ctx)); err != nil {
		return err
	}
	now, sampleErr := second.sample(ctx)
	began := time.Now()
	second.process.Kill()
	err = t.awaitMetric(ctx, "trellis_connected_shoots", float64(t.size))
	took := time.Since(began)
	t.report.target("a killed replica's shoots are connected again", took <= 30*time.Second, "30 s", "%.0f shoots after %.0f s", now["trellis_connected_shoots"], took.Seconds())
	return errors.Join(err, sampleErr, t.awaitQuiet(ctx))
}

// loseAFifth upgrades all shoots just as a fifth of them stops answering, and compares the rest with their time alone.
func (t *trial) loseAFifth(ctx context.Context) error {
	const rest = "fifth!=0"
	upgrade := func(round string, flags ...string) (time.Duration, error) {
		began, want := time.Now(), (t.size-(t.size+4)/5)*len(scaleReleases)
		running, stop := context.WithCancel(ctx)
		defer stop()
		// The commands would wait for the lost shoots too.
		go func() { _, _ = t.installAll(running, round, flags...) }()
		err := awaitCount(ctx, t.hub, &install.ControllerInstallation{}, &install.ControllerInstallationList{}, want, func(i *install.ControllerInstallation) bool {
			return isReady(i) && i.Spec.Move != nil && fmt.Sprint(i.Spec.Move.Run-1) == round
		})
		return time.Since(began), err
	}
	usual, err := upgrade("1", "-l", rest)
	if err = errors.Join(err, t.awaitQuiet(ctx)); err != nil {
		return err
	}
	for i := 0; i < t.size; i += 5 {
		t.front.shoots[i].lost.Store(true)
	}
	hindered, err := upgrade("2")
	t.report.target("the rest, with a fifth black-holed", hindered.Seconds() <= 1.2*usual.Seconds(), "1.2 times", "%.2f times their %.1f s", hindered.Seconds()/usual.Seconds(), usual.Seconds())
	return err
}
