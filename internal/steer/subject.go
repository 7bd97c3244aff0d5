// Package steer is what `trellis rollout` shows and does. It writes only annotations, never a spec.
package steer

import (
	"context"
	"fmt"

	"sigs.k8s.io/controller-runtime/pkg/client"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

// Subject is a registration with the objects that tell of its rollout.
type Subject struct {
	Registration *install.ControllerRegistration
	// deployment is nil if it does not exist.
	deployment    *install.ControllerDeployment
	record        install.RolloutSpec
	installations []*install.ControllerInstallation
}

// Read fails if there is no such registration.
func Read(ctx context.Context, c client.Reader, name string) (*Subject, error) {
	registration, err := lookup.Find[install.ControllerRegistration](ctx, c, client.ObjectKey{Name: name})
	if err != nil {
		return nil, err
	}
	if registration == nil {
		return nil, fmt.Errorf("there is no install called %q: `trellis status` lists them", name)
	}
	return Of(ctx, c, registration)
}

// Of reads the rest of a registration's Subject.
func Of(ctx context.Context, c client.Reader, registration *install.ControllerRegistration) (s *Subject, err error) {
	s, name := &Subject{Registration: registration}, registration.Name
	if s.deployment, err = lookup.Find[install.ControllerDeployment](ctx, c, client.ObjectKey{Name: registration.Spec.Deployment.DeploymentRef.Name}); err != nil {
		return nil, err
	}
	record := &install.Rollout{}
	if err := c.Get(ctx, client.ObjectKey{Name: name}, record); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	s.record = record.Spec
	s.installations, err = platform.ListInstallations(ctx, c, name)
	return s, err
}

// Annotation is one request to the hub.
type Annotation struct{ Key, Value string }

// String returns it as a line of YAML.
func (a Annotation) String() string { return fmt.Sprintf("%s: %q", a.Key, a.Value) }
