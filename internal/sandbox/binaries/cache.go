package binaries

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 100 * time.Millisecond

// source is one way to install a bundle.
type source interface {
	name() string
	// pin is text that changes whenever the source is asked for other versions.
	pin(b bundle) string
	// install leaves the programs in w.bin. It returns errToolMissing if it cannot be tried.
	install(ctx context.Context, b bundle, w *workspace) error
}

var errToolMissing = errors.New("not on PATH")

// cache keeps one folder per bundle, source and pin. A folder gets its name by
// a rename, after its programs have run once, so readers need no lock.
type cache struct {
	root     string
	sources  []source
	progress io.Writer
}

func cacheRoot() (string, error) {
	if dir := os.Getenv(cacheDirEnv); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a cache folder: %w; set %s", err, cacheDirEnv)
	}
	return filepath.Join(dir, "trellis"), nil
}

func (c cache) get(ctx context.Context, b bundle) (string, error) {
	if dir, ok := c.lookup(b); ok {
		return dir, nil
	}
	lock, err := c.lock(ctx, b)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if dir, ok := c.lookup(b); ok {
		return dir, nil
	}

	var failures []error
	for _, s := range c.sources {
		err := c.install(ctx, b, s)
		if err == nil {
			return c.entry(b, s), nil
		}
		if ctx.Err() != nil {
			return "", fmt.Errorf("install %s: %w", b, context.Cause(ctx))
		}
		if !errors.Is(err, errToolMissing) {
			_, _ = fmt.Fprintf(c.progress, "could not install from %s: %v\n", s.name(), err)
		}
		failures = append(failures, fmt.Errorf("from %s: %w", s.name(), err))
	}
	return "", fmt.Errorf("cannot install %s; fix one of these, or set %s to a folder that holds them:\n%w",
		b, assetsEnv, errors.Join(failures...))
}

func (c cache) entry(b bundle, s source) string {
	digest := sha256.Sum256([]byte(s.pin(b)))
	return filepath.Join(c.root, fmt.Sprintf("%s-%s-%s-%s-%x", b.name, s.name(), runtime.GOOS, runtime.GOARCH, digest[:4]))
}

func (c cache) lookup(b bundle) (string, bool) {
	for _, s := range c.sources {
		if dir := c.entry(b, s); b.completeIn(dir) {
			return dir, true
		}
	}
	return "", false
}

func (c cache) lock(ctx context.Context, b bundle) (*flock.Flock, error) {
	if err := os.MkdirAll(c.root, 0o755); err != nil {
		return nil, fmt.Errorf("create the cache: %w; set %s to a folder that you can write", err, cacheDirEnv)
	}
	lock := flock.New(filepath.Join(c.root, b.name+".lock"))
	locked, err := lock.TryLock()
	if err == nil && !locked {
		_, _ = fmt.Fprintf(c.progress, "waiting for another process to install %s\n", b)
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return lock, nil
}

func (c cache) install(ctx context.Context, b bundle, s source) error {
	w, err := newWorkspace(filepath.Join(c.root, b.name+".partial"), filepath.Join(c.root, b.name+"-"+s.name()+".log"), c.progress)
	if err != nil {
		return err
	}
	defer w.close()
	if err := s.install(ctx, b, w); err != nil {
		return err
	}
	if err := w.verify(ctx, b); err != nil {
		return err
	}
	entry := c.entry(b, s)
	// An entry is in the way only if someone removed one of its programs.
	if err := os.RemoveAll(entry); err != nil {
		return err
	}
	if err := os.Rename(w.bin, entry); err != nil {
		return err
	}
	_, _ = fmt.Fprintf(c.progress, "installed %s in %s\n", b, entry)
	return nil
}
