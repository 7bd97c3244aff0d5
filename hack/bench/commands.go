package main

import (
	"context"
	"fmt"
	"os/exec"
	"sync"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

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

func (b *bench) byHelm(ctx context.Context, releases []string) (cost, error) {
	var commands [][]string
	for _, release := range releases {
		for _, shoot := range b.fleet.Shoots {
			commands = append(commands, []string{
				"env", "KUBECACHEDIR=" + b.dir + "/kube-cache",
				b.helm, "upgrade", "--install", release, b.chart, "--namespace", release, "--create-namespace", "--kubeconfig", shoot.KubeconfigPath,
			})
		}
	}
	return runAll(ctx, commands)
}

// simulateWorkloads stands in for kubelets during all three ways, though only the hub waits for health.
func (b *bench) simulateWorkloads(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	var running sync.WaitGroup
	for _, shoot := range b.fleet.Shoots {
		// A simulator that fails shows as a hub that never gets ready.
		running.Go(func() { _ = workloads.Run(ctx, shoot.Config()) })
	}
	return func() { cancel(); running.Wait() }
}

// verify checks that a way really installed what it was timed for.
func (b *bench) verify(ctx context.Context, releases []string) error {
	for _, shoot := range b.fleet.Shoots {
		client, err := kubernetes.NewForConfig(shoot.Config())
		if err != nil {
			return err
		}
		for _, release := range releases {
			deployments, err := client.AppsV1().Deployments(release).List(ctx, metav1.ListOptions{})
			if err != nil {
				return err
			}
			if len(deployments.Items) == 0 {
				return fmt.Errorf("%s has no Deployment of release %s", shoot.Name, release)
			}
		}
	}
	return nil
}
