package accounts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

func newRequest(namespace, name, accountID string) *fleet.AccessRequest {
	return &fleet.AccessRequest{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Annotations: map[string]string{fleet.AnnotationAccountID: accountID}}}
}

func describe(g *Grant, object client.Object) string {
	role := func(ref rbacv1.RoleRef) string {
		return ref.Kind + " " + strings.Replace(ref.Name, "trellis:"+g.account.Name, "own", 1)
	}
	switch o := object.(type) {
	case *rbacv1.Role:
		return fmt.Sprintf("%d rules in %s", len(o.Rules), o.Namespace)
	case *rbacv1.ClusterRole:
		return fmt.Sprintf("%d rules", len(o.Rules))
	case *rbacv1.RoleBinding:
		return "bind " + role(o.RoleRef) + " in " + o.Namespace
	case *rbacv1.ClusterRoleBinding:
		return "bind " + role(o.RoleRef)
	}
	return fmt.Sprintf("%T", object)
}

func TestNewGrant(t *testing.T) {
	rule := []rbacv1.PolicyRule{{Verbs: []string{"get"}}}
	view := fleet.RoleReference{Kind: kindClusterRole, Name: "view"}
	for _, row := range []struct {
		why  string
		spec fleet.AccessRequestSpec
		want []string
	}{
		{"a role named twice is bound once", fleet.AccessRequestSpec{RoleRefs: []fleet.RoleReference{view, view}}, []string{"bind ClusterRole view"}},
		{
			"a namespace confines a ClusterRole, and a Role of that name is another",
			fleet.AccessRequestSpec{RoleRefs: []fleet.RoleReference{{Kind: kindClusterRole, Name: "view", Namespace: "a"}, {Kind: kindRole, Name: "view", Namespace: "a"}}},
			[]string{"bind ClusterRole view in a", "bind Role view in a"},
		},
		{
			"the rules of one namespace share a role, which precedes its binding",
			fleet.AccessRequestSpec{Permissions: []fleet.Permission{{Namespace: "a", Rules: rule}, {Rules: rule}, {Namespace: "a", Rules: rule}}},
			[]string{"1 rules", "bind ClusterRole own", "2 rules in a", "bind Role own in a"},
		},
	} {
		request := newRequest("team", "ci", "1")
		request.Spec = row.spec
		g := NewGrant(request, map[string]string{"owner": "shoot"})
		var have []string
		identities := map[string]bool{}
		for _, object := range g.rights {
			have = append(have, describe(g, object))
			identities[fmt.Sprintf("%T %s", object, client.ObjectKeyFromObject(object))] = true
			if key, _ := RequestOf(object); key != client.ObjectKeyFromObject(request) || object.GetLabels()["owner"] != "shoot" {
				t.Errorf("%s: a change of %s would wake nobody", row.why, object.GetName())
			}
		}
		if diff := cmp.Diff(row.want, have); diff != "" || len(identities) != len(have) {
			t.Errorf("%s: %d distinct objects (-want +have):\n%s", row.why, len(identities), diff)
		}
	}
}

func TestRequestsShareNoAccount(t *testing.T) {
	seen := map[string]string{}
	for why, request := range map[string]*fleet.AccessRequest{
		"the first":                      newRequest("a-b", "c", "1"),
		"one that reads the same":        newRequest("a", "b-c", "1"),
		"a later one of the first name":  newRequest("a-b", "c", "2"),
		"the longest name, with periods": newRequest("a", strings.Repeat("x.", 126)+"x", "1"),
	} {
		account := NewGrant(request, nil).account
		if other, taken := seen[account.Name]; taken {
			t.Errorf("%s and %s share %s", other, why, account.Name)
		}
		seen[account.Name] = why
		if problems := append(validation.IsDNS1123Label(account.Name), validation.IsValidLabelValue(account.Labels[requestKey])...); len(problems) > 0 {
			t.Errorf("%s: %v", why, problems)
		}
	}
}
