//go:build e2e

package e2e

import (
	"errors"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func awaitNewToken(t *testing.T, f *harness.Fleet, request *fleet.AccessRequest, old tokenHolder) tokenHolder {
	t.Helper()
	secret := harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name)
	harness.Eventually(t, func() error {
		err := f.Platform.Refresh(t, secret)
		if content := string(secret.Data[fleet.KubeconfigKey]); err == nil && (strings.Contains(content, old.token) || !strings.Contains(content, "token: ")) {
			return errors.New("the Secret has no new token")
		}
		return err
	})
	return holderOfKubeconfig(t, secret.Data[fleet.KubeconfigKey])
}

func TestAccessIsRenewed(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	request := viewRequest("renewed", "shoot-3")
	first := grantAccess(t, f, request)
	secret := harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name)
	harness.Check(t, f.Platform.Refresh(t, secret))
	renewAt, err := time.Parse(time.RFC3339, secret.Annotations[fleet.AnnotationRenewAt])
	harness.Check(t, err)
	if spare := request.Status.TokenExpiresAt.Sub(renewAt); spare < 29*time.Minute || spare > 31*time.Minute {
		t.Errorf("a token of an hour is renewed with %s to spare, want half of it", spare)
	}

	// A time still to come shows that the hub wakes for it by itself.
	f.Platform.Annotate(t, secret, fleet.AnnotationRenewAt, time.Now().Add(2*time.Second).Format(time.RFC3339))
	awaitNewToken(t, f, request, first).awaitWorks(t)
	first.awaitWorks(t)
}

func TestAccessEndsOnDeletion(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	printed := f.MustTrellis(t, "access", "shoot-3", "--cluster-role", "view", "--ttl", "8h")
	holder := holderOfKubeconfig(t, []byte(printed.Stdout))
	holder.awaitRights(t, map[string]bool{"list pods default": true, "create pods default": false})

	_, command, _ := strings.Cut(strings.TrimSpace(printed.Stderr), "To revoke it sooner: kubectl ")
	request := harness.Named[fleet.AccessRequest](harness.Namespace, strings.Fields(command)[2])
	f.AwaitReady(t, request)
	if status := request.Status; status.ExpiresAt.Sub(request.CreationTimestamp.Time) != 8*time.Hour || status.TokenExpiresAt.Before(status.ExpiresAt) {
		t.Errorf("created at %s, access ends at %s and its token at %s", request.CreationTimestamp, status.ExpiresAt, status.TokenExpiresAt)
	}
	f.Platform.Kubectl(t, strings.Fields(command)...).Must(t)
	holder.awaitRefused(t)
	f.Platform.AwaitGone(t, harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name))
	holder.awaitUnknown(t)
}

func TestAccessEndsAtItsTTLEvenIfPaused(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	request := viewRequest("expiring", "shoot-3")
	request.Spec.TTL = &metav1.Duration{Duration: time.Hour}
	holder := grantAccess(t, f, request)
	holder.awaitWorks(t)
	secret := harness.Named[corev1.Secret](request.Namespace, request.Status.SecretRef.Name)
	account := harness.Named[corev1.ServiceAccount]("trellis-access", accountNameOf(request))

	f.Platform.Annotate(t, request, common.AnnotationPaused, "true")
	// Moving the start, rather than asking for a short ttl, leaves a slow machine time to use the token first.
	f.Platform.Annotate(t, request, fleet.AnnotationCreatedAt, time.Now().Add(3*time.Second-time.Hour).Format(time.RFC3339))
	f.AwaitNotReady(t, request, fleet.ReasonExpired)
	holder.awaitRefused(t)
	f.Platform.AwaitGone(t, secret)
	f.Shoots[2].AwaitGone(t, account)
	if request.Status.SecretRef != nil || request.Status.Username != "" {
		t.Errorf("an expired request still reports %+v", request.Status)
	}

	// A tool that replaces all annotations must not bring it back. The new generation proves a later pass.
	f.Platform.Edit(t, request, func() { request.Annotations, request.Spec.RoleRefs[0].Name = nil, "edit" })
	f.AwaitNotReady(t, request, fleet.ReasonExpired)
}

func TestAccessMadeAgainRevivesNoToken(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	create := func() (*fleet.AccessRequest, tokenHolder) {
		request := viewRequest("again", "shoot-3")
		// As if both were made within one second, which a script does.
		request.Annotations = map[string]string{fleet.AnnotationCreatedAt: "2020-01-01T00:00:00Z"}
		holder := grantAccess(t, f, request)
		holder.awaitWorks(t)
		return request, holder
	}
	request, old := create()
	harness.Check(t, f.Platform.Delete(t.Context(), request))
	f.Platform.AwaitGone(t, request)
	create()
	if old.listPods(t) == nil {
		t.Error("the token of the deleted request works again")
	}
}

func TestAccessRestoredFromABackup(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	restore := func(name string, age time.Duration) (*fleet.AccessRequest, time.Time) {
		created := time.Now().Add(-age).Truncate(time.Second)
		request := viewRequest(name, "shoot-3")
		request.Spec.TTL = &metav1.Duration{Duration: time.Hour}
		request.Annotations = map[string]string{fleet.AnnotationCreatedAt: created.Format(time.RFC3339), "trellis.dev/account-id": "first-uid"}
		harness.Check(t, f.Platform.Create(t.Context(), request))
		return request, created
	}
	expired, _ := restore("restored-late", 2*time.Hour)
	f.AwaitNotReady(t, expired, fleet.ReasonExpired)
	for _, write := range f.Shoots[2].HubWrites(t) {
		if write.Verb == "create" && strings.Contains(write.Name, expired.Name) {
			t.Errorf("an expired request led to %s", write)
		}
	}

	running, created := restore("restored-early", 20*time.Minute)
	holderOfRequest(t, f, running).awaitWorks(t)
	if !running.Status.ExpiresAt.Time.Equal(created.Add(time.Hour)) || running.Annotations["trellis.dev/account-id"] != "first-uid" {
		t.Errorf("first created at %s, it expires at %s and has the annotations %v", created, running.Status.ExpiresAt, running.Annotations)
	}
}
