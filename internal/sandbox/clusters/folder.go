package clusters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// markerName is the file that makes a folder a sandbox, and that its user locks.
	markerName = ".trellis-sandbox"
	// lockPatience covers the moment in which a killed sandbox's servers are still dying.
	lockPatience = 2 * time.Second
)

// folder is a sandbox's folder, locked for this process.
type folder struct {
	path string
	lock *os.File
}

func openFolder(ctx context.Context, path string) (*folder, error) {
	if path == "" {
		return nil, errors.New("the sandbox needs a folder; name one")
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("create the sandbox folder: %w; choose another", err)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("read the sandbox folder: %w; choose another", err)
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == markerName }) {
		return nil, fmt.Errorf("%s is not empty (it holds %s) and is not a sandbox; choose a new or empty folder", path, entries[0].Name())
	}

	lock, err := os.OpenFile(filepath.Join(path, markerName), os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, fmt.Errorf("mark the sandbox folder: %w; choose another", err)
	}
	f := &folder{path: path, lock: lock}
	if err := f.claim(ctx); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *folder) claim(ctx context.Context) error {
	err := wait.PollUntilContextTimeout(ctx, pollInterval, lockPatience, true, func(context.Context) (bool, error) {
		err := syscall.Flock(int(f.lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return false, nil
		}
		return true, err
	})
	if wait.Interrupted(err) && ctx.Err() == nil {
		return fmt.Errorf("another sandbox is running in %s; stop it, or choose another folder", f.path)
	}
	if err != nil {
		return fmt.Errorf("lock %s: %w", f.lock.Name(), err)
	}
	return errors.Join(os.MkdirAll(f.state(), 0o700), os.MkdirAll(filepath.Join(f.path, "logs"), 0o700))
}

func (f *folder) close() { _ = f.lock.Close() }

// state is the servers' working folder.
func (f *folder) state() string { return filepath.Join(f.path, "state") }

func (f *folder) log(name string) string { return filepath.Join(f.path, "logs", name+".log") }

// writeFile replaces a private file in one step, so that neither a reader nor a
// later start sees half of it.
func writeFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial := path + ".partial"
	if err := os.WriteFile(partial, data, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
