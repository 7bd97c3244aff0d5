// Package tenant does the work of tenants' commands, with no rights but a tenant's.
package tenant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// Submit creates a claim or updates the one of that name. It completes the spec of its argument.
// Nil extensions keep the claim's own, so that a forgotten flag turns none off.
func Submit(ctx context.Context, p *platform.Platform, claim *fleet.ShootClaim, dryRun bool) error {
	existing, err := lookup.Find[fleet.ShootClaim](ctx, p, client.ObjectKeyFromObject(claim))
	if err != nil {
		return err
	}
	writer := p.Client
	if dryRun {
		writer = client.NewDryRunClient(writer)
	}
	claim.Spec.Variables = MergeVariables(cmp.Or(existing, &fleet.ShootClaim{}).Spec.Variables, claim.Spec.Variables)
	switch {
	case existing == nil:
		if claim.Spec.ClassName, err = chooseClass(ctx, p, claim.Spec.ClassName); err != nil {
			return err
		}
		return writer.Create(ctx, claim.DeepCopy())
	case !existing.DeletionTimestamp.IsZero():
		return fmt.Errorf("the ShootClaim %s is being deleted: try again once it is gone", claim.Name)
	}
	claim.Spec.ClassName, claim.Spec.TTL = cmp.Or(claim.Spec.ClassName, existing.Spec.ClassName), cmp.Or(claim.Spec.TTL, existing.Spec.TTL)
	if claim.Spec.Extensions == nil {
		claim.Spec.Extensions = existing.Spec.Extensions
	}
	if equality.Semantic.DeepEqual(claim.Spec, existing.Spec) {
		return nil
	}
	edited := existing.DeepCopy()
	edited.Spec = claim.Spec
	return writer.Patch(ctx, edited, client.MergeFrom(existing))
}

// MergeVariables keeps those that are not given, so that a forgotten flag shrinks no cluster. An empty one is removed.
func MergeVariables(earlier, given fleet.Variables) fleet.Variables {
	merged := fleet.Variables{}
	maps.Copy(merged, earlier)
	maps.Copy(merged, given)
	maps.DeleteFunc(merged, func(_ string, value intstr.IntOrString) bool { return value.String() == "" })
	return merged
}

// chooseClass catches a misspelt class, for which a claim would wait without end.
func chooseClass(ctx context.Context, p *platform.Platform, name string) (string, error) {
	catalog, err := ReadCatalog(ctx, p)
	if err != nil {
		return "", err
	}
	var open []string
	for _, class := range catalog.Spec.Classes {
		open = append(open, class.Name)
	}
	switch {
	case name == "" && len(open) == 1:
		return open[0], nil
	case name == "":
		return "", fmt.Errorf("missing --class: choose one of %s", display.Some(open))
	case !slices.Contains(open, name):
		return "", fmt.Errorf("no class %q is open to namespace %s: choose one of %s", name, p.Namespace, display.Some(open))
	}
	return name, nil
}

// Listener hears of a claim's progress.
type Listener struct {
	OnState func(line string)
	// OnJoin gets each new command that joins the tenant's own cluster.
	OnJoin func(command string)
}

// Follow returns a claim once the hub has answered it or, with untilReady, once it is ready. A claim that stalls is an error.
func Follow(ctx context.Context, p *platform.Platform, submitted *fleet.ShootClaim, untilReady bool, listener Listener) (claim *fleet.ShootClaim, err error) {
	m := mirror.New(p.Watcher)
	claims := mirror.Add(m, &fleet.ShootClaim{}, &fleet.ShootClaimList{}, mirror.Named(client.ObjectKeyFromObject(submitted)))
	verdict, joinCommand := state.Verdict{State: state.Pending}, ""
	err = m.Until(ctx, func() (bool, error) {
		if claim = claims.One(); claim == nil || claim.DeletionTimestamp != nil {
			return false, fmt.Errorf("the ShootClaim %s was deleted", submitted.Name)
		}
		latest := state.Of(claim)
		// The watch may start from before the edit.
		if !equality.Semantic.DeepEqual(claim.Spec, submitted.Spec) || latest.State == state.Pending || latest.Reason == "Pending" {
			return false, nil
		}
		if latest.State == state.Failed && latest.Reason == "Denied" && claim.Status.BoundAt != nil {
			return false, fmt.Errorf("ShootClaim %s: %s\nYou keep the cluster. Run this again with what the class allows: `trellis catalog` shows that", claim.Name, latest.Cause())
		}
		if latest.State == state.Failed {
			return false, fmt.Errorf("ShootClaim %s: %s\nEdit it, or delete it: kubectl delete shootclaim %s -n %s", claim.Name, latest.Cause(), claim.Name, claim.Namespace)
		}
		if latest != verdict {
			verdict = latest
			listener.OnState(describe(claim, verdict))
		}
		if ref := claim.Status.JoinSecretRef; ref != nil {
			secret := &corev1.Secret{}
			if err := p.Get(ctx, client.ObjectKey{Namespace: claim.Namespace, Name: ref.Name}, secret); client.IgnoreNotFound(err) != nil {
				return false, fmt.Errorf("reading the join command: %w", err)
			}
			if command := string(secret.Data[fleet.JoinCommandKey]); command != joinCommand && command != "" {
				joinCommand = command
				listener.OnJoin(command)
			}
		}
		return verdict.State == state.Ready || !untilReady, nil
	})
	switch {
	case !errors.Is(err, context.DeadlineExceeded):
		return claim, err
	case verdict.State == state.Pending:
		return nil, errors.New("timed out, and the claim has no answer: is a hub running?")
	}
	return nil, fmt.Errorf("timed out, and the claim goes on waiting: %s", verdict.Cause())
}

func describe(claim *fleet.ShootClaim, verdict state.Verdict) string {
	if verdict.State != state.Ready {
		return fmt.Sprintf("%s: %s", claim.Name, verdict.Cause())
	}
	line := fmt.Sprintf("%s is ready: Kubernetes %s", claim.Name, claim.Status.KubernetesVersion)
	if namespace := claim.Status.Namespace; namespace != "" {
		line += ", namespace " + namespace
	}
	if ends := claim.Status.ExpiresAt; ends != nil {
		line += ", until " + ends.Local().Format(time.RFC3339)
	}
	return line + "."
}
