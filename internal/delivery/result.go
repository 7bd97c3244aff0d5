package delivery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const reasonNoReport = "WaitingForController"

// generatedFor on the platform's copy of a generated Secret holds kind/name of what it is for. For an Extension, the name is the Shoot's.
const generatedFor = "trellis.dev/generated-for"

var validReason = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,62}$`)

// report turns an object's conditions into an outcome. What a shoot says is untrusted, and may repeat a secret.
func (s *Shoot) report(ctx context.Context, live extensions.Object) reconciler.Outcome {
	ready := reconciler.Current(live, common.ConditionReady)
	if ready == nil {
		return reconciler.Waiting(reasonNoReport, "the shoot's controller has yet to report on %s %s", kindOf(live), live.GetName())
	}
	secrets, complete, err := s.secretsOf(ctx, live)
	if err != nil {
		return reconciler.Failed("ShootError", err)
	}
	reason, message := sanitize(ready, secrets)
	if !complete {
		message = fmt.Sprintf("a Secret of %s %s is missing, so its message cannot be masked; read it in the shoot", kindOf(live), live.GetName())
	}
	switch {
	case ready.Status == metav1.ConditionTrue:
		return reconciler.Done(reason, "%s", message)
	case reconciler.IsTrue(live, common.ConditionStalled):
		return reconciler.Stalled(reason, "%s", message)
	}
	return reconciler.Waiting(reason, "%s", message)
}

func sanitize(condition *metav1.Condition, secrets inputs.Secrets) (reason, message string) {
	if reason = secrets.Mask(condition.Reason); !validReason.MatchString(reason) {
		reason = "Reported"
	}
	return reason, reconciler.Shorten(secrets.Mask(condition.Message))
}

// secretsOf returns the values of the Secrets that an object names, and whether the shoot has them all.
func (s *Shoot) secretsOf(ctx context.Context, live extensions.Object) (secrets inputs.Secrets, complete bool, _ error) {
	for _, ref := range []*common.Reference{live.Request().SecretRef, live.Result().GeneratedSecretRef} {
		if ref == nil {
			continue
		}
		secret := &corev1.Secret{}
		if err := s.client.Get(ctx, types.NamespacedName{Namespace: extensions.Namespace, Name: ref.Name}, secret); err != nil {
			return secrets, false, client.IgnoreNotFound(err)
		}
		for _, value := range secret.Data {
			secrets = append(secrets, string(value))
		}
	}
	return secrets, true, nil
}

// Collect brings an object's result back into result, and its generated Secret to the platform.
// Until the controller has reported on the current spec, the last result stands. The owner, if any, is the copy's.
func (s *Shoot) Collect(ctx context.Context, live extensions.Object, result *common.ProviderResult, owner ...metav1.OwnerReference) reconciler.Outcome {
	outcome := s.report(ctx, live)
	if reconciler.Current(live, common.ConditionReady) == nil {
		return outcome
	}
	status := live.Result()
	if status.ProviderStatus != nil && len(status.ProviderStatus.Raw) > extensions.MaxProviderStatusBytes {
		return reconciler.Stalled("ResultTooLarge", "the controller's providerStatus is over the limit of %d KiB", extensions.MaxProviderStatusBytes>>10)
	}
	result.ProviderStatus = status.ProviderStatus

	if status.GeneratedSecretRef == nil {
		// A controller that is failing may have left the reference out by accident.
		if outcome.IsDone() {
			if err := s.courier.DropGenerated(ctx, s.key, live, result); err != nil {
				return reconciler.Failed("PlatformError", err)
			}
		}
		return outcome
	}
	s.generated.Store(Change{Kind: kindOf(live), Name: live.GetName()}, status.GeneratedSecretRef.Name)
	generated := &corev1.Secret{}
	if err := s.client.Get(ctx, types.NamespacedName{Namespace: extensions.Namespace, Name: status.GeneratedSecretRef.Name}, generated); apierrors.IsNotFound(err) {
		return reconciler.Waiting("GeneratedSecretNotFound", "the controller names Secret %s/%s, which the shoot does not have", extensions.Namespace, status.GeneratedSecretRef.Name)
	} else if err != nil {
		return reconciler.Failed("ShootError", err)
	}
	copied := generatedCopy(s.key, live)
	copied.Data, copied.OwnerReferences = generated.Data, owner
	if err := s.courier.store(ctx, copied); err != nil {
		return reconciler.Failed("PlatformError", fmt.Errorf("writing Secret %s: %w", copied.Name, err))
	}
	result.GeneratedSecretRef = &common.Reference{Name: copied.Name}
	return outcome
}

// generatedCopy is named by the hub alone, so that a shoot cannot choose which Secret is written.
func generatedCopy(shoot types.NamespacedName, object extensions.Object) *corev1.Secret {
	kind, holder := kindOf(object), object.GetName()
	name := names.Suffixed(holder+"-generated", kind, holder)
	if kind == extensions.KindExtension {
		holder = shoot.Name
		name = names.Suffixed(holder+"-"+object.GetName()+"-generated", kind, holder, object.GetName())
	}
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: name, Annotations: map[string]string{generatedFor: kind + "/" + holder}}}
}

// HolderOf returns the platform object of a kind, or for an Extension the Shoot, that a Secret is the generated copy for.
func HolderOf(kind string, secret client.Object) []types.NamespacedName {
	if name, found := strings.CutPrefix(secret.GetAnnotations()[generatedFor], kind+"/"); found {
		return []types.NamespacedName{{Namespace: secret.GetNamespace(), Name: name}}
	}
	return nil
}

func (c *Courier) store(ctx context.Context, secret *corev1.Secret) error {
	key := client.ObjectKeyFromObject(secret)
	stored, err := c.referenced.Get(ctx, install.KindSecret, key)
	switch {
	case errors.Is(err, referenced.ErrMissing):
		return c.platform.Create(ctx, secret)
	case err != nil, maps.EqualFunc(stored.Data, secret.Data, bytes.Equal):
		return err
	}
	defer c.referenced.Invalidate(install.KindSecret, key)
	return c.platform.Update(ctx, &corev1.Secret{ObjectMeta: *stored.DeepCopy(), Data: secret.Data})
}

// DropGenerated deletes the platform's copy of an object's generated Secret, if the result names one.
func (c *Courier) DropGenerated(ctx context.Context, shoot types.NamespacedName, object extensions.Object, result *common.ProviderResult) error {
	if result.GeneratedSecretRef == nil {
		return nil
	}
	if err := c.platform.Delete(ctx, generatedCopy(shoot, object)); client.IgnoreNotFound(err) != nil {
		return err
	}
	result.GeneratedSecretRef = nil
	return nil
}
