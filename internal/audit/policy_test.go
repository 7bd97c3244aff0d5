package audit

import (
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/scheme"
)

type annotations = map[string]string

func newRequest(given annotations) client.Object {
	return &fleet.AccessRequest{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "request-", Annotations: maps.Clone(given)},
		Spec:       fleet.AccessRequestSpec{ShootRef: common.Reference{Name: "eu"}, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "view"}}},
	}
}

func newClaim(given annotations) client.Object {
	return &fleet.AccessClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "claim-", Annotations: maps.Clone(given)},
		Spec:       fleet.AccessClaimSpec{ShootClaimRef: common.Reference{Name: "app"}, ClusterRole: "view"},
	}
}

func newShoot(given annotations) client.Object {
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: "default", GenerateName: "shoot-", Annotations: maps.Clone(given)}}
	shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: "eu"}}}
	return shoot
}

// setting removes the keys whose value is empty.
func setting(changes annotations) func(client.Object) {
	return func(object client.Object) {
		all := annotations{}
		maps.Copy(all, object.GetAnnotations())
		maps.Copy(all, changes)
		maps.DeleteFunc(all, func(_, value string) bool { return value == "" })
		object.SetAnnotations(all)
	}
}

func widening(changes annotations) func(client.Object) {
	return func(object client.Object) {
		setting(changes)(object)
		object.(*fleet.AccessRequest).Spec.RoleRefs[0].Name = "cluster-admin"
	}
}

func marking(object client.Object) {
	setting(annotations{common.AnnotationAudit: string(object.GetUID())})(object)
}

// users returns clients for alice and bob, who may not write status, and for the hub, which may.
func users(t *testing.T) map[string]client.Client {
	admin := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, SkipControllers: true}).Platform.Config()
	clients := map[string]client.Client{}
	for user, as := range map[string]string{"hub": "", "alice": "alice", "bob": "bob"} {
		config := rest.CopyConfig(admin)
		config.Impersonate.UserName, config.QPS = as, -1
		var err error
		clients[user], err = client.New(config, client.Options{Scheme: scheme.New()})
		must(t, err)
	}
	name := metav1.ObjectMeta{Name: "people"}
	must(t, errors.Join(
		crds.Platform.Apply(t.Context(), clients["hub"], nil),
		crds.Onboarding.Apply(t.Context(), clients["hub"], nil),
		clients["hub"].Create(t.Context(), &rbacv1.ClusterRole{ObjectMeta: name, Rules: []rbacv1.PolicyRule{
			{APIGroups: []string{fleet.GroupVersion.Group}, Resources: []string{"shoots", "accessrequests", "accessclaims"}, Verbs: []string{"create", "update"}},
		}}),
		clients["hub"].Create(t.Context(), &rbacv1.ClusterRoleBinding{
			ObjectMeta: name, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name.Name},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "alice"}, {Kind: rbacv1.UserKind, Name: "bob"}},
		}),
	))
	return clients
}

func TestPolicy(t *testing.T) {
	const (
		requester, tenant, mark = common.AnnotationRequester, fleet.AnnotationClaimRequester, common.AnnotationAudit
		hold                    = install.AnnotationHoldPrefix + "web"
		signature               = common.AnnotationRequesterPrefix + hold
	)
	ctx, as := t.Context(), users(t)
	wantRequester := func(t *testing.T, object client.Object, want common.Requester) {
		t.Helper()
		if got, err := RequesterOf(ctx, as["hub"], object); err != nil || got != want {
			t.Errorf("the requester is %+v (error: %v), want %+v", got, err, want)
		}
	}

	early := newRequest(annotations{requester: "carol"})
	sandboxtest.Eventually(t, func() error { return as["alice"].Create(ctx, early) })
	wantRequester(t, early, common.Requester{Name: "carol"})

	policy, err := Policy()
	must(t, err)
	for _, object := range policy {
		must(t, as["hub"].Create(ctx, object))
	}
	sandboxtest.Eventually(t, func() error {
		if err := as["alice"].Create(ctx, newRequest(annotations{requester: "carol"}), client.DryRunAll); !apierrors.IsForbidden(err) {
			return fmt.Errorf("the policy is not in force (error: %w)", err)
		}
		return nil
	})

	type write struct {
		user   string
		change func(client.Object)
	}
	byAlice, heldByAlice := annotations{requester: "alice"}, annotations{hold: "T", signature: "alice\nT"}
	// Alice creates the object. Only the last write may be refused.
	for why, row := range map[string]struct {
		object  client.Object
		writes  []write
		refused bool
	}{
		"a request needs no name":              {newRequest(nil), []write{{"bob", widening(nil)}}, false},
		"a request cannot name another":        {newRequest(annotations{requester: "bob"}), nil, true},
		"nor can a claim":                      {newClaim(annotations{requester: "bob"}), nil, true},
		"a claim can name its writer":          {newClaim(byAlice), nil, false},
		"others may annotate a request":        {newRequest(byAlice), []write{{"hub", marking}, {"bob", setting(annotations{"note": "x"})}}, false},
		"nobody widens rights in another name": {newRequest(byAlice), []write{{"bob", widening(nil)}}, true},
		"they may in their own":                {newRequest(byAlice), []write{{"bob", widening(annotations{requester: "bob"})}}, false},
		"or in none":                           {newRequest(byAlice), []write{{"bob", widening(annotations{requester: ""})}}, false},
		"a name cannot be added later":         {newRequest(nil), []write{{"bob", setting(byAlice)}}, true},
		"people do not speak for tenants":      {newRequest(annotations{tenant: `{"name":"bob","verified":true}`}), nil, true},
		"the hub does":                         {newRequest(nil), []write{{"hub", setting(annotations{tenant: "{}"})}, {"bob", setting(annotations{"note": "x"})}}, false},
		"a tenant's request is not widened":    {newRequest(nil), []write{{"hub", setting(annotations{tenant: "{}"})}, {"bob", widening(nil)}}, true},
		"a backup is restored with any name":   {newRequest(annotations{requester: "bob", tenant: "{}", mark: "old"}), nil, false},
		"the sign of that stays with the name": {newRequest(annotations{requester: "bob", mark: "old"}), []write{{"alice", setting(annotations{mark: ""})}}, true},
		"only the hub marks":                   {newShoot(nil), []write{{"alice", marking}}, true},
		"a hold needs no name":                 {newShoot(annotations{hold: "T"}), nil, false},
		"a hold cannot name another":           {newShoot(annotations{hold: "T", signature: "bob\nT"}), nil, true},
		"kubectl changes and lifts a hold":     {newShoot(heldByAlice), []write{{"bob", setting(annotations{hold: "U"})}, {"bob", setting(annotations{hold: ""})}}, false},
		"an old signature is not used again":   {newShoot(heldByAlice), []write{{"bob", setting(annotations{hold: ""})}, {"bob", setting(annotations{hold: "T"})}}, true},
		"a lifting cannot name another":        {newShoot(heldByAlice), []write{{"bob", setting(annotations{hold: "", signature: "alice\n"})}}, true},
		"the hub takes over a restored Shoot":  {newShoot(annotations{hold: "T", signature: "bob\nT", mark: "old {}"}), []write{{"hub", marking}}, false},
	} {
		err := as["alice"].Create(ctx, row.object)
		for _, write := range row.writes {
			if err != nil {
				t.Fatalf("%s: %v", why, err)
			}
			write.change(row.object)
			err = as[write.user].Update(ctx, row.object)
		}
		if row.refused != apierrors.IsForbidden(err) || !row.refused && err != nil {
			t.Errorf("%s: got the error %v", why, err)
		}
	}

	t.Run("only a name that the policy has checked is verified", func(t *testing.T) {
		checked, restored := newRequest(byAlice), newRequest(annotations{requester: "bob", mark: "old"})
		must(t, errors.Join(as["alice"].Create(ctx, checked), as["alice"].Create(ctx, restored)))
		wantRequester(t, checked, common.Requester{Name: "alice", Verified: true})
		wantRequester(t, restored, common.Requester{Name: "bob"})
		// Creation times have whole seconds, and the policy may have come within the same one.
		early.SetCreationTimestamp(metav1.NewTime(early.GetCreationTimestamp().Add(-time.Second)))
		wantRequester(t, early, common.Requester{Name: "carol"})

		binding := policy[1].(*admissionv1.ValidatingAdmissionPolicyBinding)
		binding.Spec.ValidationActions = []admissionv1.ValidationAction{admissionv1.Warn}
		must(t, as["hub"].Update(ctx, binding))
		wantRequester(t, checked, common.Requester{Name: "alice"})
	})
}
