// Command bench installs one chart across real API servers in three ways, and compares their cost.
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
	"runtime"
	"text/tabwriter"
	"time"

	"github.com/trellis-hub/trellis/internal/charts"
	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// The hub may take at most these shares of what stock helm takes.
const (
	wallTarget = 2.5
	cpuTarget  = 6
)

type bench struct {
	dir, trellis, helm, chart, profile string
	releases                           int
	fleet                              *clusters.Set
	objects                            int
}

type cost struct{ wall, cpu time.Duration }

func main() {
	b := &bench{}
	flag.StringVar(&b.trellis, "trellis", "bin/trellis", "the trellis binary")
	flag.StringVar(&b.chart, "chart", "", "a chart folder or archive to install instead of the benchmark's own")
	flag.StringVar(&b.profile, "profile", "", "write a CPU profile of the hub to this file")
	flag.IntVar(&b.releases, "releases", 5, "releases on each shoot")
	shoots := flag.Int("shoots", 20, "API servers")
	plan := flag.String(applyFlag, "", "run only the bare applies in this file; the benchmark uses it to count their CPU alone")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if *plan != "" {
		err = applyPlan(ctx, *plan)
	} else {
		err = b.run(ctx, *shoots)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, shoots int) (err error) {
	if b.dir, err = os.MkdirTemp("", "trellis-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	archive, err := b.packChart()
	if err != nil {
		return err
	}
	clients, err := binaries.FindClients(ctx, os.Stderr)
	if err != nil {
		return err
	}
	b.helm = clients.Helm

	fmt.Fprintf(os.Stderr, "Starting %d API servers\n", shoots+1)
	b.fleet, err = clusters.Start(ctx, clusters.Options{
		Dir: filepath.Join(b.dir, "clusters"), Shoots: shoots, Progress: os.Stderr, SkipOnboarding: true, SkipControllers: true, NoSync: true,
	})
	if err != nil {
		return err
	}
	defer b.fleet.Stop()
	stopSimulators := b.simulateWorkloads(ctx)
	defer stopSimulators()

	// A server builds its OpenAPI documents at the first request, which would count against whoever goes first.
	fmt.Fprintln(os.Stderr, "Warming the servers up")
	if _, err := b.byHelm(ctx, []string{"warm"}); err != nil {
		return err
	}
	costs := map[string]cost{}
	for _, way := range []struct {
		name    string
		install func(context.Context, []string) (cost, error)
	}{{"bare", b.byBareApplies}, {"helm", b.byHelm}, {"hub", b.byHub}} {
		fmt.Fprintln(os.Stderr, "Measuring", way.name)
		releases := make([]string, b.releases)
		for i := range releases {
			releases[i] = fmt.Sprintf("%s-%d", way.name, i+1)
		}
		if costs[way.name], err = way.install(ctx, releases); err == nil {
			err = b.verify(ctx, releases)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", way.name, err)
		}
	}
	return b.report(archive, costs["bare"], costs["helm"], costs["hub"])
}

// packChart leaves b.chart naming an archive, so that all three ways read the same bytes.
func (b *bench) packChart() (*charts.Archive, error) {
	if b.chart == "" {
		b.chart = filepath.Join(b.dir, "chart")
		if err := writeChart(b.chart); err != nil {
			return nil, err
		}
	}
	archive, err := charts.Pack(b.chart)
	if err != nil {
		return nil, err
	}
	b.chart = filepath.Join(b.dir, "chart.tgz")
	return archive, os.WriteFile(b.chart, archive.Data, 0o600)
}

func (b *bench) report(archive *charts.Archive, bare, helm, hub cost) error {
	installs := b.releases * len(b.fleet.Shoots)
	fmt.Printf("\n%s %s (%d objects, %d KB) as %d releases on %d API servers, %d cores\n\n",
		archive.Name, archive.Version, b.objects, len(archive.Data)/1000, b.releases, len(b.fleet.Shoots), runtime.NumCPU())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\twall\town CPU per install")
	for _, row := range []struct {
		name string
		cost
	}{{"bare server-side applies", bare}, {"helm upgrade --install, 8 at a time", helm}, {"trellis install --wait", hub}} {
		fmt.Fprintf(table, "%s\t%.1f s\t%d ms\n", row.name, row.wall.Seconds(), row.cpu.Milliseconds()/int64(installs))
	}
	if err := table.Flush(); err != nil {
		return err
	}
	wall, cpu := helm.wall.Seconds()/hub.wall.Seconds(), helm.cpu.Seconds()/hub.cpu.Seconds()
	fmt.Printf("\nThe hub takes 1/%.1f of helm's wall time (target 1/%.1f) and 1/%.1f of its CPU (target 1/%d), and %.1f times the wall time of bare applies.\n",
		wall, wallTarget, cpu, cpuTarget, hub.wall.Seconds()/bare.wall.Seconds())
	if wall < wallTarget || cpu < cpuTarget {
		return errors.New("a target was missed")
	}
	return nil
}
