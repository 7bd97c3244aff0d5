// Package hardware stands in for Metal3's operator and its servers. Hosts walk its states, and can boot as kubeadm would.
package hardware

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/metal"
	"github.com/trellis-hub/trellis/internal/mirror"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/workloads"
)

// FailAnnotation on a host makes its next provisioning fail, with the value as the message, for as long as it is there.
const FailAnnotation = "sandbox.trellis.dev/fail"

const bootRetry = 500 * time.Millisecond

// Run moves every host on, one state at a time, until ctx ends or a write fails. Nothing boots.
func Run(ctx context.Context, c client.WithWatch) error {
	return run(ctx, c, func(context.Context, []*metal.BareMetalHost) (faults, error) { return faults{}, nil })
}

// RunBooting is Run with hosts that act on their user data: they start clusters in the set, or join them.
func RunBooting(ctx context.Context, c client.WithWatch, set *clusters.Set) error {
	return run(ctx, c, newRack(c, set).power)
}

// faults says why hosts did not boot.
type faults map[types.UID]string

type powerFunc func(context.Context, []*metal.BareMetalHost) (faults, error)

func run(ctx context.Context, c client.WithWatch, power powerFunc) error {
	for {
		// A host that does not boot ends the watch, since nothing announces that its cause is mended.
		m := mirror.New(c)
		hosts := mirror.Add(m, &metal.BareMetalHost{}, &metal.BareMetalHostList{})
		err := m.Until(ctx, func() (bool, error) { return round(ctx, c, hosts.List(), power) })
		if err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(bootRetry):
		}
	}
}

// round moves every host one step on, and reports whether any has failed to boot and nothing else is left to do.
func round(ctx context.Context, c client.Client, hosts []*metal.BareMetalHost, power powerFunc) (stuck bool, _ error) {
	failed, err := power(ctx, hosts)
	if err != nil {
		return false, err
	}
	stuck = len(failed) > 0
	for _, host := range hosts {
		status := nextStatus(host, failed[host.UID])
		if status == "" {
			continue
		}
		stuck = false
		patch := fmt.Appendf(nil, `{"metadata": {"resourceVersion": %q}, "status": %s}`, host.ResourceVersion, status)
		// A conflict means that a change is on its way, which brings the next round.
		if err := c.Status().Patch(ctx, host.DeepCopy(), client.RawPatch(types.MergePatchType, patch)); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
			return false, fmt.Errorf("host %s: %w", host.Name, err)
		}
	}
	return stuck, nil
}

// next returns a host's next state, and its error there.
func next(host *metal.BareMetalHost) (state, fault string) {
	wanted := host.Spec.Image != nil
	switch state = host.Status.Provisioning.State; {
	case state == "":
		return "registering", ""
	case state == "registering":
		return metal.StateInspecting, ""
	case state == metal.StateInspecting:
		return metal.StatePreparing, ""
	case state == metal.StatePreparing, state == metal.StateDeprovisioning:
		return metal.StateAvailable, ""
	case state == metal.StateAvailable && wanted && host.Spec.Online:
		return metal.StateProvisioning, ""
	case state != metal.StateAvailable && !wanted:
		return metal.StateDeprovisioning, ""
	case state == metal.StateProvisioning && host.Annotations[FailAnnotation] != "":
		return state, host.Annotations[FailAnnotation]
	case state == metal.StateProvisioning:
		return metal.StateProvisioned, ""
	}
	return state, ""
}

func frozen(host *metal.BareMetalHost) bool {
	return metav1.HasAnnotation(host.ObjectMeta, metal.AnnotationPaused) || workloads.IsHeld(host)
}

// nextStatus returns JSON, or nothing if the host stays as it is.
func nextStatus(host *metal.BareMetalHost, bootFault string) string {
	if frozen(host) {
		return ""
	}
	if saved := host.Annotations[metal.AnnotationStatus]; host.Status.Provisioning.State == "" && saved != "" {
		return saved
	}
	state, fault := next(host)
	if bootFault != "" {
		state, fault = host.Status.Provisioning.State, bootFault
	}
	if state == host.Status.Provisioning.State && fault == host.Status.ErrorMessage && host.Status.PoweredOn == host.Spec.Online {
		return ""
	}
	return statusOf(host, state, fault)
}

// statusOf has the fields that Metal3's CRD requires, which the provider's view lacks.
func statusOf(host *metal.BareMetalHost, state, fault string) string {
	message, _ := json.Marshal(fault) // Strings always marshal.
	health := `"operationalStatus": "OK", "errorCount": 0, "errorType": null`
	if fault != "" {
		health = `"operationalStatus": "error", "errorCount": 1, "errorType": "provisioning error"`
	}
	address := crc32.ChecksumIEEE([]byte(host.Name))
	return fmt.Sprintf(`{%s, "errorMessage": %s, "poweredOn": %t, "provisioning": {"ID": %q, "state": %q}, "hardware": {"hostname": %q, "nics": [{"ip": "2001:db8::%x:%x"}]}}`,
		health, message, host.Spec.Online, host.Name, state, host.Name, address>>16, address&0xffff)
}
