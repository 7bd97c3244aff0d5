// Package installrights says as which account, and with which rights, a chart acts in a shoot.
package installrights

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/clusteraccess"
	"github.com/trellis-hub/trellis/internal/names"
)

// SharedAccount installs the releases whose rights are not narrowed.
const SharedAccount = "installer"

// Full returns the rights of SharedAccount. A chart can hold anything, RBAC included.
func Full() clusteraccess.Rights {
	return clusteraccess.Rights{RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "cluster-admin"}}}
}

// OwnAccount names the account of a release with narrowed rights.
func OwnAccount(release install.Release) string {
	return names.Suffixed(SharedAccount+"-"+release.Name, release.Namespace, release.Name)
}

// Narrowed adds what Helm itself needs to a deployment's rights.
func Narrowed(rights *install.Rights, namespace string) clusteraccess.Rights {
	records := fleet.Permission{Namespace: namespace, Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{corev1.GroupName}, Resources: []string{"secrets"}, Verbs: []string{"get", "list", "create", "update", "patch", "delete"}},
	}}
	return clusteraccess.Rights{RoleRefs: rights.RoleRefs, Permissions: append(slices.Clip(rights.Permissions), records), CreateNamespaces: []string{namespace}}
}
