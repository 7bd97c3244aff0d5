package onboarding

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/audit"
)

const (
	// Namespace holds the hub's account. It is not the hub's own namespace, whose content must never be on this cluster.
	Namespace = "trellis-onboarding"
	// Username is the hub's account as the audit log shows it.
	Username = "system:serviceaccount:" + Namespace + ":" + accountName
	// TenantRole is for binding in a tenant's namespace.
	TenantRole = "trellis-tenant"
	// TokenSecret holds the account's token, in Namespace.
	TokenSecret = "trellis-hub-token"

	accountName = "trellis-hub"
	hubRole     = "trellis-hub-onboarding"
	tenantLabel = "trellis.dev/aggregate-to-tenant"

	managerLabel = "app.kubernetes.io/managed-by"
	manager      = "trellis-init"
)

//go:embed rbac/*.yaml
var generated embed.FS

// Objects returns what the onboarding cluster needs for a hub with these optional parts. None holds a token.
func Objects(enable []string) ([]client.Object, error) {
	if err := checkParts(enable); err != nil {
		return nil, err
	}
	hubRules, hubErr := rules("onboarding", enable)
	tenantRules, tenantErr := rules("tenant", enable)
	policy, policyErr := Policy()
	if err := errors.Join(hubErr, tenantErr, policyErr); err != nil {
		return nil, err
	}
	tenantBase := &rbacv1.ClusterRole{ObjectMeta: metadata("", TenantRole+"-base"), Rules: tenantRules}
	tenantBase.Labels[tenantLabel] = "true"
	// A token from TokenRequest would expire, and nothing could renew it during an outage.
	token := &corev1.Secret{ObjectMeta: metadata(Namespace, TokenSecret), Type: corev1.SecretTypeServiceAccountToken}
	token.Annotations = map[string]string{corev1.ServiceAccountNameKey: accountName}

	return append([]client.Object{
		&corev1.Namespace{ObjectMeta: metadata("", Namespace)},
		&corev1.ServiceAccount{ObjectMeta: metadata(Namespace, accountName), AutomountServiceAccountToken: new(false)},
		&rbacv1.ClusterRole{ObjectMeta: metadata("", hubRole), Rules: hubRules},
		&rbacv1.ClusterRoleBinding{
			ObjectMeta: metadata("", hubRole),
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: hubRole},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: Namespace, Name: accountName}},
		},
		&rbacv1.ClusterRole{ObjectMeta: metadata("", TenantRole), AggregationRule: &rbacv1.AggregationRule{
			ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{tenantLabel: "true"}}},
		}},
		tenantBase,
		token,
	}, policy...), nil
}

// Policy returns the admission policy for requesters, and its binding, as Write takes them.
func Policy() ([]client.Object, error) {
	objects, err := audit.Policy()
	for _, object := range objects {
		object.SetLabels(map[string]string{managerLabel: manager})
	}
	return objects, err
}

func metadata(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: map[string]string{managerLabel: manager}}
}

func checkParts(enable []string) error {
	var parts []string
	if err := readGenerated("parts", &parts); err != nil {
		return err
	}
	for _, part := range enable {
		if !slices.Contains(parts, part) {
			return fmt.Errorf("enable: there is no part %q; there are %s", part, strings.Join(parts, ", "))
		}
	}
	return nil
}

type ruleFile struct {
	Cluster []rbacv1.PolicyRule `json:"cluster"`
}

// rules returns those of a set and its enabled parts. A part that needs none has no file.
func rules(set string, enable []string) ([]rbacv1.PolicyRule, error) {
	names := []string{set}
	for _, part := range slices.Compact(slices.Sorted(slices.Values(enable))) {
		names = append(names, set+"."+part)
	}
	var all []rbacv1.PolicyRule
	for _, name := range names {
		var file ruleFile
		if err := readGenerated(name, &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		all = append(all, file.Cluster...)
	}
	return all, nil
}

func readGenerated[T ruleFile | []string](name string, into *T) error {
	data, err := generated.ReadFile("rbac/" + name + ".yaml")
	if err != nil {
		return err
	}
	return yaml.UnmarshalStrict(data, into)
}
