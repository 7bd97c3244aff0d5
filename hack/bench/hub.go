package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/ownership"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
	"github.com/trellis-hub/trellis/internal/scheme"
)

const patience = 30 * time.Minute

// hub is the trellis binary with its default settings.
type hub struct {
	*bench
	platform             client.WithWatch
	identity, kubeconfig string
	metrics, profile     string
	group                *process.Group
	process              *process.Process
}

func (b *bench) startHub(ctx context.Context, platform *clusters.Cluster) (*hub, error) {
	h, err := b.startReplica(platform, "bench")
	if err != nil {
		return nil, err
	}
	return h, h.awaitMetric(ctx, "trellis_owned_shards", ownership.Shards)
}

func (b *bench) startReplica(platform *clusters.Cluster, identity string) (*hub, error) {
	h := &hub{bench: b, identity: identity, kubeconfig: platform.KubeconfigPath}
	var errs [4]error
	h.platform, errs[0] = client.NewWithWatch(platform.Config(), client.Options{Scheme: scheme.New()})
	h.metrics, errs[1] = freeAddress()
	h.profile, errs[2] = freeAddress()
	h.group, errs[3] = process.NewGroup()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return h, h.start()
}

func (h *hub) start() (err error) {
	command := exec.Command(h.trellis, "hub", "--platform-kubeconfig", h.kubeconfig, "--identity", h.identity, "--health-addr", "0", "--metrics-addr", h.metrics, "--pprof-addr", h.profile)
	// The garbage collector keeps its defaults, whatever the benchmark's own are.
	command.Env = []string{"HOME=" + h.dir}
	h.process, err = h.group.Start("the hub", command, filepath.Join(h.dir, h.identity+".log"))
	return err
}

// samples holds metrics by name, each added up over its labels.
type samples map[string]float64

func parseSamples(text []byte, wanted func(line string) bool) samples {
	found := samples{}
	for line := range strings.Lines(string(text)) {
		if end := strings.IndexAny(line, "{ "); end > 0 && wanted(line) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			found[line[:end]] += value
		}
	}
	return found
}

func (s samples) cpu() time.Duration {
	return time.Duration(s["process_cpu_seconds_total"] * float64(time.Second))
}

func (h *hub) sample(ctx context.Context) (samples, error) {
	text, err := get(ctx, "http://"+h.metrics+"/metrics")
	return parseSamples(text, func(string) bool { return true }), err
}

func (h *hub) awaitMetric(ctx context.Context, name string, want float64) error {
	return wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, patience, true, func(ctx context.Context) (bool, error) {
		select {
		case <-h.process.Done():
			return false, h.process.ExitError()
		default:
		}
		now, err := h.sample(ctx)
		return err == nil && now[name] == want, nil
	})
}

// measure adds the hub's CPU to that of the work.
func (h *hub) measure(ctx context.Context, work func() (time.Duration, error)) (cost, error) {
	before, beforeErr := h.sample(ctx)
	began := time.Now()
	cpu, err := work()
	wall := time.Since(began)
	after, afterErr := h.sample(ctx)
	return cost{wall: wall, cpu: cpu + after.cpu() - before.cpu()}, errors.Join(err, beforeErr, afterErr)
}

// install times the commands that a user runs.
func (h *hub) install(ctx context.Context, releases []string, flags ...string) (cost, error) {
	var commands [][]string
	for _, release := range releases {
		commands = append(commands, h.installCommand(release, flags...))
	}
	return h.runCommands(ctx, commands)
}

func (h *hub) installCommand(release string, flags ...string) []string {
	return append([]string{h.trellis, "install", release, h.chart, "--wait", "--timeout", patience.String(),
		"--max-unavailable", "100%", "--progress-deadline", patience.String(), "--kubeconfig", h.kubeconfig}, flags...)
}

func (h *hub) runCommands(ctx context.Context, commands [][]string) (cost, error) {
	return h.measure(ctx, func() (time.Duration, error) {
		used, err := runAll(ctx, commands)
		return used.cpu, err
	})
}

// register writes Shoots by hand, because `trellis register` needs the controller managers that are left out here.
func (h *hub) register(ctx context.Context, count int, describe func(i int) (*fleet.Shoot, []byte)) error {
	err := inParallel(count, func(i int) error {
		shoot, kubeconfig := describe(i)
		shoot.Namespace = metav1.NamespaceDefault
		shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: shoot.Name}}}
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: shoot.Name}, Data: map[string][]byte{fleet.KubeconfigKey: kubeconfig}}
		return errors.Join(h.platform.Create(ctx, secret), h.platform.Create(ctx, shoot))
	})
	if err != nil {
		return err
	}
	return awaitCount(ctx, h, &fleet.Shoot{}, &fleet.ShootList{}, count, func(shoot *fleet.Shoot) bool {
		return shoot.Status.IsTrue(common.ConditionReady, shoot.Generation)
	})
}

// awaitCount waits until just so many objects fit.
func awaitCount[T client.Object](ctx context.Context, h *hub, object T, list client.ObjectList, want int, fits func(T) bool) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m := mirror.New(h.platform)
	objects := mirror.Add(m, object, list)
	return m.Until(ctx, func() (bool, error) {
		count := 0
		for _, listed := range objects.List() {
			if fits(listed) {
				count++
			}
		}
		return count == want, nil
	})
}

func inParallel(count int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(atATime)
	for i := range count {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}

// saveProfile does nothing without -profiles. A profile that is missing spoils no figure.
func (h *hub) saveProfile(ctx context.Context, name, query string) {
	if h.profiles == "" {
		return
	}
	profile, err := get(ctx, "http://"+h.profile+"/debug/pprof/"+query)
	if err = errors.Join(err, os.MkdirAll(h.profiles, 0o700), os.WriteFile(filepath.Join(h.profiles, name+".pprof"), profile, 0o600)); err != nil {
		progress("No profile %s: %v", name, err)
	}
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
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("GET %s: %s", url, response.Status)
	}
	return io.ReadAll(response.Body)
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}
