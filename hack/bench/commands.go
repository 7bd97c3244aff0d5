package main

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"

	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

const atATime = 8

// runAll runs commands, so many at a time, and adds up their CPU.
func runAll(ctx context.Context, commands [][]string) (cost, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atATime)
	cpu := make([]time.Duration, len(commands))
	began := time.Now()
	for i, arguments := range commands {
		group.Go(func() error {
			command := exec.CommandContext(ctx, arguments[0], arguments[1:]...)
			if output, err := command.CombinedOutput(); err != nil {
				return fmt.Errorf("%v: %w\n%s", arguments, err, output)
			}
			cpu[i] = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
			return nil
		})
	}
	err := group.Wait()
	total := cost{wall: time.Since(began)}
	for _, used := range cpu {
		total.cpu += used
	}
	return total, err
}

func (r *race) byHelm(ctx context.Context, releases []string, flags ...string) (cost, error) {
	var commands [][]string
	for _, release := range releases {
		for _, shoot := range r.fleet.Shoots {
			commands = append(commands, append([]string{
				"env", "KUBECACHEDIR=" + r.dir + "/kube-cache",
				r.helm, "upgrade", "--install", release, r.chart, "--namespace", release, "--create-namespace", "--kubeconfig", shoot.KubeconfigPath,
			}, flags...))
		}
	}
	return runAll(ctx, commands)
}

// simulateWorkloads stands in for kubelets during all three ways, though only the hub waits for health.
func simulateWorkloads(ctx context.Context, shoots []*clusters.Cluster) (stop func()) {
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	var running sync.WaitGroup
	for _, shoot := range shoots {
		// A simulator that fails shows as a hub that never gets ready.
		running.Go(func() { _ = workloads.Run(ctx, shoot.Config()) })
	}
	return func() { cancel(); running.Wait() }
}
