// Command bench measures the hub's speed against stock helm, and its cost on a large fleet.
// docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

type bench struct {
	dir, trellis, chart, profiles string
	shoots, releases, large       int
	idle                          time.Duration
	archive                       *charts.Archive
	report                        report
}

func main() {
	b := &bench{}
	flag.StringVar(&b.trellis, "trellis", "bin/trellis", "the trellis binary")
	flag.StringVar(&b.chart, "chart", "", "a chart folder or archive to install instead of the benchmark's own")
	flag.StringVar(&b.profiles, "profiles", "", "a folder for profiles of the hub")
	flag.IntVar(&b.releases, "releases", 5, "releases on each shoot, for speed")
	flag.IntVar(&b.shoots, "shoots", 20, "API servers, for speed")
	flag.IntVar(&b.large, "fleet", 1000, "shoots of the larger fleet, for scale; the smaller has a tenth")
	flag.DurationVar(&b.idle, "idle", 2*time.Minute, "how long the larger fleet is watched at rest; half an hour takes in all periodic work")
	parts := flag.String("parts", "speed,scale", "what to measure")
	plan := flag.String(applyFlag, "", "run only the bare applies in this file; the benchmark uses it to count their CPU alone")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *plan != "" {
		err = applyPlan(ctx, *plan)
	} else {
		err = b.run(ctx, strings.Split(*parts, ","))
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, parts []string) (err error) {
	known := map[string]func(context.Context) error{"speed": b.speed, "scale": b.scale}
	if i := slices.IndexFunc(parts, func(part string) bool { return known[part] == nil }); i >= 0 {
		return fmt.Errorf("-parts: there is no %q; there are speed and scale", parts[i])
	}
	if b.dir, err = os.MkdirTemp("", "trellis-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	err = b.packChart()
	for i := 0; i < len(parts) && err == nil; i++ {
		err = known[parts[i]](ctx)
	}
	return errors.Join(err, b.report.print(os.Stdout))
}

// packChart leaves b.chart naming an archive, so that every way reads the same bytes.
func (b *bench) packChart() (err error) {
	if b.chart == "" {
		b.chart = filepath.Join(b.dir, "chart")
		if err := writeChart(b.chart); err != nil {
			return err
		}
	}
	if b.archive, err = charts.Pack(b.chart); err != nil {
		return err
	}
	b.chart = filepath.Join(b.dir, "chart.tgz")
	return os.WriteFile(b.chart, b.archive.Data, 0o600)
}

// startServers returns a platform and so many more API servers, with simulated workloads.
func (b *bench) startServers(ctx context.Context, count int) (_ *clusters.Set, stop func(), _ error) {
	progress("Starting %d API servers", count+1)
	dir, err := os.MkdirTemp(b.dir, "clusters-")
	if err != nil {
		return nil, nil, err
	}
	servers, err := clusters.Start(ctx, clusters.Options{Dir: dir, Shoots: count, SkipOnboarding: true, SkipControllers: true, NoSync: true})
	if err != nil {
		return nil, nil, err
	}
	stopSimulators := simulateWorkloads(ctx, servers.Shoots)
	return servers, func() { stopSimulators(); servers.Stop() }, nil
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
