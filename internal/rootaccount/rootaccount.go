// Package rootaccount creates and removes the hub's own account in a shoot: a
// ServiceAccount bound to cluster-admin, with a token that does not expire.
// A read-only shoot has a reader in its place. That is an account of another
// name, so no token that was given out for reading ever comes to allow more.
//
// An account that deletes its own binding can do nothing more. So the binding
// owns the ServiceAccount and, with other Shoots' bindings, the Namespace, and
// the shoot's garbage collector finishes what the account cannot.
package rootaccount

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/names"
)

const (
	// Namespace holds the root account and the accounts of AccessRequests in the shoot.
	Namespace = "trellis-access"
	// UsernamePrefix and the name of such an account is its user name.
	UsernamePrefix = "system:serviceaccount:" + Namespace + ":"
	// ClusterRole is what the root account is bound to.
	ClusterRole = "cluster-admin"

	// shootAnnotation tells a shoot's administrator which Shoot an object is for.
	shootAnnotation = "trellis.dev/root-account-for"

	pollInterval   = 100 * time.Millisecond
	requestTimeout = 30 * time.Second
	// settleTimeout bounds each wait for one of the shoot's controllers.
	settleTimeout = 2 * time.Minute
)

// accountName names both the ServiceAccount and its ClusterRoleBinding.
func accountName(shoot types.NamespacedName) string {
	return names.Join("trellis-root", shoot.Namespace, shoot.Name)
}

// SecretNames are the names, best first, that the platform's Secret with a Shoot's root token may have.
func SecretNames(shoot string) []string { return []string{shoot, names.Join(shoot, "root")} }

func username(account string) string { return UsernamePrefix + account }
