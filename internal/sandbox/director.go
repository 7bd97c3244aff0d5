package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/display"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

// DirectorFile registers the stand-in Director, in the sandbox's folder.
const DirectorFile = "director.yaml"

const (
	// taskStep is slow enough to watch a deploy's stages.
	taskStep        = 300 * time.Millisecond
	directorTimeout = 30 * time.Second
)

func startDirector(opts Options) (*standin.Server, error) {
	server, err := standin.Start(standin.Options{Dir: filepath.Join(opts.Dir, "bosh"), Step: taskStep})
	if err != nil {
		return nil, err
	}
	demo.PublishArchives(server)
	_, _ = fmt.Fprintln(opts.Progress, "a stand-in for a BOSH Director is up at", server.DirectorURL)
	var text bytes.Buffer
	r := demo.NewRegistration(demo.Director, server)
	err = new(display.YAML).Objects(&text, r.Secret, r.Director, r.Compilation)
	if err := errors.Join(err, os.WriteFile(filepath.Join(opts.Dir, DirectorFile), text.Bytes(), 0o600)); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// registerDirector leaves an earlier registration as the user has changed it, but for ports that have moved.
func registerDirector(ctx context.Context, opts Options, platform client.Client, server *standin.Server) error {
	r := demo.NewRegistration(demo.Director, server)
	for _, object := range []client.Object{r.Secret, r.Director, r.Compilation} {
		if err := platform.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("registering the Director: %w", err)
		}
	}
	addresses := fmt.Appendf(nil, `{"spec": {"url": %q, "uaaURL": %q}}`, server.DirectorURL, server.UAAURL)
	if err := platform.Patch(ctx, r.Director, client.RawPatch(types.MergePatchType, addresses)); err != nil {
		return err
	}
	err := wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, directorTimeout, true, func(ctx context.Context) (bool, error) {
		err := platform.Get(ctx, client.ObjectKeyFromObject(r.Director), r.Director)
		return r.Director.Status.CanCompile, err
	})
	if err != nil && ctx.Err() == nil {
		_, _ = fmt.Fprintf(opts.Progress, "warning: the Director %s is not ready for deployments; see kubectl get bdir,bcomp -o wide\n", demo.Director)
	}
	return ctx.Err()
}
