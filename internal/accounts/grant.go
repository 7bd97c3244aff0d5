// Package accounts keeps the ServiceAccounts and RBAC of AccessRequests in a shoot.
package accounts

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/rootaccount"
)

// As a label this holds a name that is safe to select on; as an annotation, the request's namespace/name.
const requestKey = "trellis.dev/access-request"

const (
	kindRole        = "Role"
	kindClusterRole = "ClusterRole"
)

// Grant is everything that one AccessRequest has in a shoot.
type Grant struct {
	request types.NamespacedName
	// account is nil if the rights are for people.
	account *corev1.ServiceAccount
	// rights holds each role before its binding.
	rights []client.Object
	// borrowed holds the roles that are not the hub's, by the name of their binding.
	borrowed map[string]fleet.RoleReference
	// creatable holds the namespaces that are made if they are missing.
	creatable []string
}

// NewGrant says what a request should have. Its objects get the given labels too.
func NewGrant(request *fleet.AccessRequest, labels map[string]string) *Grant {
	key := client.ObjectKeyFromObject(request)
	metadata := func(namespace, name string) metav1.ObjectMeta {
		all := requestLabels(key)
		maps.Copy(all, labels)
		return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: all, Annotations: map[string]string{requestKey: key.String()}}
	}
	account := accountName(request)
	g := &Grant{
		request:   key,
		account:   &corev1.ServiceAccount{ObjectMeta: metadata(rootaccount.Namespace, account), AutomountServiceAccountToken: ptr.To(false)},
		borrowed:  map[string]fleet.RoleReference{},
		creatable: append([]string{rootaccount.Namespace}, request.Spec.CreateNamespaces...),
	}

	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: rootaccount.Namespace, Name: account}}
	if oidc := request.Spec.OIDC; oidc != nil {
		g.account, subjects = nil, subjectsOf(oidc.People)
	}

	bind := func(namespace, name, kind, role string) {
		ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: kind, Name: role}
		if namespace == "" {
			g.rights = append(g.rights, &rbacv1.ClusterRoleBinding{ObjectMeta: metadata("", name), Subjects: subjects, RoleRef: ref})
		} else {
			g.rights = append(g.rights, &rbacv1.RoleBinding{ObjectMeta: metadata(namespace, name), Subjects: subjects, RoleRef: ref})
		}
	}

	rules := map[string][]rbacv1.PolicyRule{}
	for _, permission := range request.Spec.Permissions {
		rules[permission.Namespace] = append(rules[permission.Namespace], permission.Rules...)
	}
	own := "trellis:" + account
	for _, namespace := range slices.Sorted(maps.Keys(rules)) {
		if namespace == "" {
			g.rights = append(g.rights, &rbacv1.ClusterRole{ObjectMeta: metadata("", own), Rules: rules[namespace]})
			bind("", own, kindClusterRole, own)
		} else {
			g.rights = append(g.rights, &rbacv1.Role{ObjectMeta: metadata(namespace, own), Rules: rules[namespace]})
			bind(namespace, own, kindRole, own)
		}
	}
	for _, role := range request.Spec.RoleRefs {
		name := own + ":" + names.Suffixed(role.Name, role.Kind, role.Name, role.Namespace)
		if _, repeated := g.borrowed[name]; !repeated {
			g.borrowed[name] = role
			bind(role.Namespace, name, role.Kind, role.Name)
		}
	}
	return g
}

func subjectsOf(people fleet.People) (subjects []rbacv1.Subject) {
	for _, user := range people.Users {
		subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.UserKind, Name: user})
	}
	for _, group := range people.Groups {
		subjects = append(subjects, rbacv1.Subject{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: group})
	}
	return subjects
}

// objects returns the account, if there is one, and then the rights.
func (g *Grant) objects() []client.Object {
	if g.account == nil {
		return slices.Clone(g.rights)
	}
	return append([]client.Object{g.account}, g.rights...)
}

func accountName(request *fleet.AccessRequest) string {
	return names.Suffixed(request.Namespace+"-"+request.Name, request.Namespace, request.Name, request.Annotations[fleet.AnnotationAccountID])
}

// Username is the name of a request's account as the API server knows it.
func Username(request *fleet.AccessRequest) string {
	return rootaccount.UsernamePrefix + accountName(request)
}

// IsUsername reports whether a user is one of the hub's accounts.
func IsUsername(user string) bool { return strings.HasPrefix(user, rootaccount.UsernamePrefix) }

// Username is that of the grant's account, which it must have.
func (g *Grant) Username() string { return rootaccount.UsernamePrefix + g.account.Name }

func requestLabels(request types.NamespacedName) map[string]string {
	return map[string]string{requestKey: names.Join(request.Namespace, request.Name)}
}

// RequestOf returns the AccessRequest that an object in a shoot belongs to.
func RequestOf(object client.Object) (types.NamespacedName, bool) {
	namespace, name, found := strings.Cut(object.GetAnnotations()[requestKey], "/")
	return types.NamespacedName{Namespace: namespace, Name: name}, found
}

// Kinds returns an empty object of each kind that a grant has.
func Kinds() []client.Object {
	return []client.Object{&rbacv1.ClusterRoleBinding{}, &rbacv1.RoleBinding{}, &rbacv1.ClusterRole{}, &rbacv1.Role{}, &corev1.ServiceAccount{}}
}

// lists has bindings first: deleting one takes effect at once, while a deleted account works for some seconds.
func lists() []client.ObjectList {
	return []client.ObjectList{&rbacv1.ClusterRoleBindingList{}, &rbacv1.RoleBindingList{}, &rbacv1.ClusterRoleList{}, &rbacv1.RoleList{}, &corev1.ServiceAccountList{}}
}
