package harness

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/trellis-hub/trellis/api/common"
	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
)

// ResponderFinalizer is the finalizer that a Responder adds.
const ResponderFinalizer = "e2e.trellis.dev/responder"

// Answer is what a Responder reports. The zero value is Ready.
type Answer struct {
	// Failure is the message of a Ready that is false, with the reason Refused.
	Failure string
	// Stalled marks the failure as one that needs help.
	Stalled bool
	// ProviderStatus is a JSON object.
	ProviderStatus string
	// Generated is the content of a generated Secret.
	Generated map[string]string
}

// Sighting is what a Responder last saw of an object.
type Sighting struct {
	Credentials map[string]string
	// Finalized holds the policy at each deletion that it let finish. An Extension's is empty.
	Finalized []extensions.DataPolicy
}

// Responder stands in for an installed extension controller, since no pod ever runs.
// It writes as the administrator, so HubWrites leaves it out.
type Responder struct {
	cluster    *Cluster
	objectType string

	// mu is held for a whole pass, so that none works by the old settings after a change.
	mu            sync.Mutex
	answer        Answer
	held, ignores bool
	seen          map[string]Sighting
	wake          map[string]chan struct{}
}

// Respond looks after a shoot's Extensions, BackupBuckets and BackupEntries of one type until the test ends.
func Respond(t testing.TB, cluster *Cluster, objectType string) *Responder {
	t.Helper()
	r := &Responder{cluster: cluster, objectType: objectType, seen: map[string]Sighting{}, wake: map[string]chan struct{}{}}
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	for kind, list := range map[string]client.ObjectList{
		extensions.KindExtension:    &extensions.ExtensionList{},
		extensions.KindBackupBucket: &extensions.BackupBucketList{},
		extensions.KindBackupEntry:  &extensions.BackupEntryList{},
	} {
		wake := make(chan struct{}, 1)
		r.wake[kind] = wake
		running.Go(func() {
			// A missing CRD, a stopped server and a conflict all just start it again.
			wait.UntilWithContext(ctx, func(ctx context.Context) { r.follow(ctx, kind, list, wake) }, 200*time.Millisecond)
		})
	}
	t.Cleanup(func() { stop(); running.Wait() })
	return r
}

// Answer changes what is reported on every object.
func (r *Responder) Answer(answer Answer) { r.change(func() { r.answer = answer }) }

// Hold keeps deleted objects from going.
func (r *Responder) Hold() { r.change(func() { r.held = true }) }

// Release lets deleted objects go.
func (r *Responder) Release() { r.change(func() { r.held = false }) }

// Pause stops all work, as for a controller that is down.
func (r *Responder) Pause() { r.change(func() { r.ignores = true }) }

// Resume ends a Pause.
func (r *Responder) Resume() { r.change(func() { r.ignores = false }) }

// Saw returns what is known of an object, even after it has gone.
func (r *Responder) Saw(kind, name string) Sighting {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.seen[kind+"/"+name]
}

func (r *Responder) change(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
	for _, wake := range r.wake {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

// follow makes a pass after each event, until something fails.
func (r *Responder) follow(ctx context.Context, kind string, empty client.ObjectList, wake <-chan struct{}) {
	events, err := r.cluster.Watch(ctx, empty, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	if err != nil {
		return
	}
	defer events.Stop()
	for open := true; open && r.pass(ctx, kind, empty) == nil; {
		select {
		case _, open = <-events.ResultChan():
		case <-wake:
		case <-ctx.Done():
			return
		}
	}
}

func (r *Responder) pass(ctx context.Context, kind string, empty client.ObjectList) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ignores {
		return nil
	}
	list, _ := empty.DeepCopyObject().(client.ObjectList)
	errs := []error{r.cluster.List(ctx, list)}
	errs = append(errs, meta.EachListItem(list, func(item runtime.Object) error {
		if object, _ := item.(extensions.Object); object.Request().Type == r.objectType {
			errs = append(errs, r.respond(ctx, kind, object))
		}
		return nil
	}))
	return errors.Join(errs...)
}

func (r *Responder) respond(ctx context.Context, kind string, object extensions.Object) error {
	key := kind + "/" + object.GetName()
	seen := Sighting{Finalized: r.seen[key].Finalized}
	if ref := object.Request().SecretRef; ref != nil {
		secret := Named[corev1.Secret](extensions.Namespace, ref.Name)
		if err := r.cluster.Get(ctx, client.ObjectKeyFromObject(secret), secret); err != nil {
			return err
		}
		seen.Credentials = map[string]string{}
		for name, value := range secret.Data {
			seen.Credentials[name] = string(value)
		}
	}
	r.seen[key] = seen

	switch deleted := !object.GetDeletionTimestamp().IsZero(); {
	case deleted && !r.held && controllerutil.RemoveFinalizer(object, ResponderFinalizer):
		if err := r.cluster.Update(ctx, object); err != nil {
			return err
		}
		seen.Finalized = append(seen.Finalized, policyOf(object))
		r.seen[key] = seen
		return nil
	case !deleted && controllerutil.AddFinalizer(object, ResponderFinalizer):
		if err := r.cluster.Update(ctx, object); err != nil {
			return err
		}
	}
	return r.report(ctx, object)
}

func policyOf(object extensions.Object) extensions.DataPolicy {
	switch object := object.(type) {
	case *extensions.BackupBucket:
		return object.Spec.DeletionPolicy
	case *extensions.BackupEntry:
		return object.Spec.DeletionPolicy
	}
	return ""
}

func (r *Responder) report(ctx context.Context, object extensions.Object) error {
	result := object.Result()
	before := result.DeepCopy()
	result.ObservedGeneration, result.ProviderStatus, result.GeneratedSecretRef = object.GetGeneration(), nil, nil
	ready := metav1.Condition{Type: common.ConditionReady, Status: metav1.ConditionTrue, Reason: "Done", ObservedGeneration: object.GetGeneration()}
	if r.answer.Failure != "" {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "Refused", r.answer.Failure
	}
	stalled := ready
	if stalled.Type, stalled.Status = common.ConditionStalled, metav1.ConditionFalse; r.answer.Stalled {
		stalled.Status = metav1.ConditionTrue
	}
	meta.SetStatusCondition(&result.Conditions, ready)
	meta.SetStatusCondition(&result.Conditions, stalled)
	if r.answer.ProviderStatus != "" {
		result.ProviderStatus = &apiextensionsv1.JSON{Raw: []byte(r.answer.ProviderStatus)}
	}
	if r.answer.Generated != nil {
		secret := Named[corev1.Secret](extensions.Namespace, fmt.Sprintf("generated-%s", object.GetUID()))
		_, err := controllerutil.CreateOrUpdate(ctx, r.cluster, secret, func() error {
			secret.Data = map[string][]byte{}
			for name, value := range r.answer.Generated {
				secret.Data[name] = []byte(value)
			}
			return nil
		})
		if err != nil {
			return err
		}
		result.GeneratedSecretRef = &common.Reference{Name: secret.Name}
	}
	if equality.Semantic.DeepEqual(before, result) {
		return nil
	}
	return r.cluster.Status().Update(ctx, object)
}
