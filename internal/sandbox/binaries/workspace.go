package binaries

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// workspace is the scratch folder of one attempt to install, and the processes that work in it.
type workspace struct {
	dir      string
	bin      string
	log      string
	progress io.Writer
	group    *process.Group
}

// newWorkspace discards what an interrupted attempt left at dir and log.
func newWorkspace(dir, log string, progress io.Writer) (*workspace, error) {
	bin := filepath.Join(dir, "bin")
	if err := errors.Join(os.RemoveAll(log), os.RemoveAll(dir), os.MkdirAll(bin, 0o755)); err != nil {
		return nil, err
	}
	group, err := process.NewGroup()
	if err != nil {
		return nil, err
	}
	return &workspace{dir: dir, bin: bin, log: log, progress: progress, group: group}, nil
}

func (w *workspace) close() {
	w.group.Close()
	_ = os.RemoveAll(w.dir) // The next attempt removes what is left.
}

func (w *workspace) run(ctx context.Context, env []string, path string, args ...string) error {
	cmd := exec.Command(path, args...)
	cmd.Dir = w.dir
	cmd.Env = append(cmd.Environ(), env...)
	p, err := w.group.Start(filepath.Base(path), cmd, w.log)
	if err != nil {
		return err
	}
	return p.Wait(ctx)
}

// verify checks that each program runs on this machine, and flushes it so that
// a power cut cannot leave a truncated file under a published name.
func (w *workspace) verify(ctx context.Context, b bundle) error {
	for _, p := range b.programs {
		if err := w.run(ctx, nil, p.in(w.bin), p.versionArgs...); err != nil {
			return err
		}
		file, err := os.Open(p.in(w.bin))
		if err != nil {
			return err
		}
		if err := errors.Join(file.Sync(), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

func lookTool(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is %w", name, errToolMissing)
	}
	return path, nil
}
