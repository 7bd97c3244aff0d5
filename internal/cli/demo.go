package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/sandbox"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/shell"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	demoTimeout = 4 * time.Minute
	demoClaim   = "app"
)

// runDemo leaves what an earlier run has made as the user has changed it.
func (c *sandboxCommand) runDemo(ctx context.Context, s *sandbox.Sandbox) error {
	ctx, cancel := context.WithTimeout(ctx, demoTimeout)
	defer cancel()
	operator := s.Platform.KubeconfigPath
	err := c.as(operator).onPlatform(func(p *platform.Platform) error {
		existing, err := lookup.Find[install.ControllerRegistration](ctx, p, client.ObjectKey{Name: c.demoName})
		if err != nil || existing != nil {
			return err
		}
		return c.show(ctx, operator, c.Out, "", "install", c.demoName, c.demo, "--wait")
	})
	if err == nil && c.hasTenant() {
		err = c.runTenantDemo(ctx, s)
	}
	if err != nil {
		return err
	}
	return c.show(ctx, operator, c.Out, "", "status")
}

// hasTenant is false for a fleet that is too small to have a shoot with env=dev.
func (c *sandboxCommand) hasTenant() bool { return c.demo != "" && c.options.Shoots >= defaultShoots }

func (c *sandboxCommand) as(kubeconfig string) *app {
	return &app{IOStreams: c.IOStreams, kubeconfig: kubeconfig, requestTimeout: c.requestTimeout}
}

// show prints a command, and runs it.
func (c *sandboxCommand) show(ctx context.Context, kubeconfig string, out io.Writer, redirection string, args ...string) error {
	display.Say(c.Out, "")
	display.Say(c.Out, "$ trellis %s%s", shell.Join(args...), redirection)
	a := c.as(kubeconfig)
	a.Out = out
	root := newRoot(a)
	root.SetArgs(append(args, "--kubeconfig", kubeconfig))
	return root.ExecuteContext(ctx)
}

func (c *sandboxCommand) runTenantDemo(ctx context.Context, s *sandbox.Sandbox) error {
	if isNew, err := demo.OfferPool(ctx, s); err != nil || !isNew {
		return err
	}
	tenant := demo.TenantKubeconfig(s)
	display.Say(c.Out, "")
	display.Say(c.Out, "# Now as a tenant, who has one namespace of the onboarding cluster")
	if err := c.show(ctx, tenant, c.Out, "", "catalog"); err != nil {
		return err
	}
	if err := c.show(ctx, tenant, c.Out, "", "claim", demoClaim, "--class", demo.Class, "--wait"); err != nil {
		return err
	}
	file, err := os.OpenFile(c.claimKubeconfig(), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = c.show(ctx, tenant, file, " > "+shell.Quote(file.Name()), "kubeconfig", demoClaim, "--cluster-role", "cluster-admin")
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := c.as(tenant).onOnboarding(func(p *platform.Platform) error { return c.orderCrossplane(ctx, p) }); err != nil {
		return err
	}
	display.Say(c.Out, "")
	display.Say(c.Out, "# And as an operator again")
	return nil
}

func (c *sandboxCommand) claimKubeconfig() string {
	return filepath.Join(c.options.Dir, demoClaim+".kubeconfig")
}

func (c *sandboxCommand) orderCrossplane(ctx context.Context, p *platform.Platform) error {
	order := &services.Crossplane{
		ObjectMeta: metav1.ObjectMeta{Name: demoClaim},
		Spec:       services.CrossplaneSpec{Version: "2.1.4", Providers: []services.Package{{Name: "provider-helm", Version: "v1.0.0"}}},
	}
	display.Say(c.Out, "")
	display.Say(c.Out, "$ kubectl apply -f - <<EOF")
	if err := new(display.YAML).Objects(c.Out, order); err != nil {
		return err
	}
	display.Say(c.Out, "EOF")
	order.Namespace = p.Namespace
	if err := p.Create(ctx, order); err != nil {
		return err
	}
	m := mirror.New(p.Watcher)
	orders := mirror.Add(m, &services.Crossplane{}, &services.CrossplaneList{}, mirror.Named(client.ObjectKeyFromObject(order)))
	err := m.Until(ctx, func() (bool, error) {
		if latest := orders.One(); latest != nil {
			order = latest
		}
		return state.Of(order).State == state.Ready, nil
	})
	if err != nil {
		return fmt.Errorf("waiting for Crossplane (%s): %w", state.Of(order), err)
	}
	for _, component := range order.Status.Components {
		display.Say(c.Out, "%s %s is ready.", component.Component, component.RunningVersion)
	}
	display.Say(c.Out, "The sandbox simulates Crossplane's package manager: none of its images runs here.")
	return nil
}
