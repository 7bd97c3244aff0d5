package cli

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

// scene is a shoot with the installations that a command names.
type scene struct {
	*platform.Platform
	shoot *fleet.Shoot
	// argument names the shoot in a command to paste, with its namespace unless that is the context's.
	argument string
	// name is empty for all of them.
	name          string
	installations []*install.ControllerInstallation
}

func (s *scene) String() string {
	if s.name == "" {
		return "every release on " + s.shoot.Name
	}
	return s.name + " on " + s.shoot.Name
}

func (s *scene) has(installation *install.ControllerInstallation) bool {
	return s.name == "" || installation.Spec.Source.Name == s.name
}

func (s *scene) onShoot() []client.ListOption {
	return []client.ListOption{client.InNamespace(s.shoot.Namespace), client.MatchingLabels{install.LabelShoot: s.shoot.Name}}
}

func (s *scene) requireRelease() error {
	if s.name != "" && len(s.installations) == 0 {
		return fmt.Errorf("%s has no install called %q: `trellis why %[1]s` lists what it has", s.argument, s.name)
	}
	return nil
}

// onScene completes a command whose arguments are SHOOT and perhaps NAME.
func (a *app) onScene(cmd *cobra.Command, work func(context.Context, *scene) error) *cobra.Command {
	cmd.GroupID = groupIncident
	if cmd.Args == nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			return arguments([]string{"SHOOT", "NAME"}[:min(max(len(args), 1), 2)]...)(cmd, args)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return a.onShoot(args[0], func(p *platform.Platform, shoot string) (err error) {
			s, list := &scene{Platform: p, argument: path.Join(a.namespace, shoot), name: strings.Join(args[1:], "")}, &install.ControllerInstallationList{}
			if s.shoot, err = lookup.Find[fleet.Shoot](cmd.Context(), p, client.ObjectKey{Namespace: p.Namespace, Name: shoot}); err != nil {
				return err
			} else if s.shoot == nil {
				return noShoot(shoot, p.Namespace)
			}
			if err := p.List(cmd.Context(), list, s.onShoot()...); err != nil {
				return err
			}
			for i := range list.Items {
				if s.has(&list.Items[i]) {
					s.installations = append(s.installations, &list.Items[i])
				}
			}
			return work(cmd.Context(), s)
		})
	}
	return cmd
}
