package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
	"github.com/trellis-hub/trellis/internal/scheme"
)

// byHub times the commands that a user runs, against a hub that has connected and done nothing else.
func (b *bench) byHub(ctx context.Context, releases []string) (cost, error) {
	metricsAddress, metricsErr := freeAddress()
	profileAddress, profileErr := freeAddress()
	group, err := process.NewGroup()
	if err = errors.Join(err, metricsErr, profileErr); err != nil {
		return cost{}, err
	}
	defer group.Close()
	platform := b.fleet.Platform.KubeconfigPath
	hub, err := group.Start("the hub", exec.CommandContext(ctx, b.trellis, "hub", "--platform-kubeconfig", platform,
		"--health-addr", "0", "--metrics-addr", metricsAddress, "--pprof-addr", profileAddress), filepath.Join(b.dir, "hub.log"))
	if err != nil {
		return cost{}, err
	}
	if err := b.registerShoots(ctx); err != nil {
		return cost{}, fmt.Errorf("%w\n%s", err, hub.Tail())
	}

	var commands [][]string
	for _, release := range releases {
		commands = append(commands, []string{b.trellis, "install", release, b.chart, "--wait", "--max-unavailable", "100%", "--kubeconfig", platform})
	}
	profiled := b.profileHub(ctx, profileAddress)
	before, beforeErr := cpuOf(ctx, metricsAddress)
	total, err := runAll(ctx, commands)
	after, afterErr := cpuOf(ctx, metricsAddress)
	total.cpu += after - before
	return total, errors.Join(err, beforeErr, afterErr, <-profiled)
}

// registerShoots writes Shoots by hand, because `trellis register` needs the controller managers that are left out here.
func (b *bench) registerShoots(ctx context.Context) error {
	platform, err := client.New(b.fleet.Platform.Config(), client.Options{Scheme: scheme.New()})
	if err != nil {
		return err
	}
	if err := crds.Apply(ctx, platform); err != nil {
		return err
	}
	for _, shoot := range b.fleet.Shoots {
		kubeconfig, err := os.ReadFile(shoot.KubeconfigPath)
		if err != nil {
			return err
		}
		named := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: shoot.Name}
		connection := &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: shoot.Name}}}
		err = errors.Join(
			platform.Create(ctx, &corev1.Secret{ObjectMeta: named, Data: map[string][]byte{fleet.KubeconfigKey: kubeconfig}}),
			platform.Create(ctx, &fleet.Shoot{ObjectMeta: named, Spec: fleet.ShootSpec{Connection: fleet.Connection{Kubeconfig: connection}}}))
		if err != nil {
			return err
		}
	}
	return wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 2*time.Minute, true, func(ctx context.Context) (bool, error) {
		shoots := &fleet.ShootList{}
		err := platform.List(ctx, shoots)
		for _, shoot := range shoots.Items {
			if !shoot.Status.IsTrue(common.ConditionReady, shoot.Generation) {
				return false, nil
			}
		}
		return true, err
	})
}

func (b *bench) profileHub(ctx context.Context, address string) <-chan error {
	done := make(chan error, 1)
	if b.profile == "" {
		close(done)
		return done
	}
	go func() {
		profile, err := get(ctx, "http://"+address+"/debug/pprof/profile?seconds=15")
		done <- errors.Join(err, os.WriteFile(b.profile, profile, 0o600))
	}()
	return done
}

func cpuOf(ctx context.Context, metricsAddress string) (time.Duration, error) {
	metrics, err := get(ctx, "http://"+metricsAddress+"/metrics")
	if err != nil {
		return 0, err
	}
	for lines := bufio.NewScanner(bytes.NewReader(metrics)); lines.Scan(); {
		if seconds, found := strings.CutPrefix(lines.Text(), "process_cpu_seconds_total "); found {
			return time.ParseDuration(seconds + "s")
		}
	}
	return 0, errors.New("the hub's metrics lack process_cpu_seconds_total")
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
