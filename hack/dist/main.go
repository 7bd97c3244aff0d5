// Command dist builds a release's files from the checkout that it runs in: an archive
// for each platform, the charts, and their checksums. docs/packages.md describes them.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path"
	"slices"
	"strings"
	"syscall"
)

// shipped is what an archive holds beside the binary. Hints and docs name these paths as a checkout has them.
var shipped = []string{
	"LICENSE", "README.md", "charts", "docs", "examples",
	// The manual links to these.
	"clusteraccess/example_test.go", "internal/sandbox/clusterapi/template.yaml",
}

var chartFolders = []string{"charts/trellis-hub", "charts/trellis-spoke"}

type options struct {
	checkout, out      string
	version, platforms string
}

func main() {
	opts := options{checkout: "."}
	flag.StringVar(&opts.out, "out", "dist", "`folder` to write to")
	flag.StringVar(&opts.version, "version", "", "such as v0.1.0 (default: from git)")
	flag.StringVar(&opts.platforms, "platforms", "", "such as linux/amd64,darwin/arm64 (default: all)")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, opts, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// run writes nothing until everything is built, so a failure leaves an earlier release whole.
func run(ctx context.Context, opts options, progress io.Writer) error {
	platforms, err := parsePlatforms(opts.platforms)
	if err != nil {
		return err
	}
	source, err := openCheckout(ctx, opts.checkout)
	if err != nil {
		return err
	}
	version := cmp.Or(opts.version, source.version())
	if err := checkVersion(version); err != nil {
		return err
	}
	if source.dirty {
		_, _ = fmt.Fprintln(progress, "warning: the checkout has uncommitted changes, so no commit reproduces these files")
	}
	number := strings.TrimPrefix(version, "v")

	common, err := source.read(ctx, shipped)
	if err != nil {
		return err
	}
	var release []file
	for _, folder := range chartFolders {
		chart, err := stampChart(common, folder, number)
		if err != nil {
			return err
		}
		packed, err := pack(path.Base(folder), chart, source.time)
		if err != nil {
			return err
		}
		release = append(release, file{name: path.Base(folder) + "-" + number + ".tgz", data: packed})
	}
	for _, p := range platforms {
		_, _ = fmt.Fprintf(progress, "building trellis %s for %s\n", version, p)
		program, err := buildProgram(ctx, source, p, version)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		name := strings.Join([]string{"trellis", number, p.os, p.arch}, "_")
		packed, err := pack(name, slices.Concat(common, program), source.time)
		if err != nil {
			return err
		}
		release = append(release, file{name: name + ".tar.gz", data: packed})
	}
	return publish(opts.out, release, progress)
}
