package binaries

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// condaTimeout keeps a stalled download from blocking the build that could replace it.
const condaTimeout = 10 * time.Minute

// condaForge takes the programs out of a throwaway micromamba environment.
type condaForge struct{}

func (condaForge) name() string { return "conda-forge" }

func (condaForge) pin(b bundle) string { return strings.Join(condaSpecs(b), " ") }

func (condaForge) install(ctx context.Context, b bundle, w *workspace) error {
	micromamba, err := lookTool("micromamba")
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(w.progress, "installing %s from conda-forge\n", b)
	ctx, cancel := context.WithTimeout(ctx, condaTimeout)
	defer cancel()

	// A private root prefix leaves the user's own environments and package cache alone.
	prefix := filepath.Join(w.dir, "env")
	args := append([]string{
		"create", "--yes", "--root-prefix", filepath.Join(w.dir, "root"), "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge",
	}, condaSpecs(b)...)
	if err := w.run(ctx, []string{"MAMBA_REGISTER_ENVS=false"}, micromamba, args...); err != nil {
		return err
	}
	for _, p := range b.programs {
		if err := os.Rename(p.in(filepath.Join(prefix, "bin")), p.in(w.bin)); err != nil {
			return fmt.Errorf("take %s from the package %s: %w", p.name, p.condaSpec, err)
		}
	}
	return nil
}

func condaSpecs(b bundle) []string {
	specs := make([]string, len(b.programs))
	for i, p := range b.programs {
		specs[i] = p.condaSpec
	}
	return slices.Compact(specs)
}
