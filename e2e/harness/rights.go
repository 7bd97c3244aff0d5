package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// The hub's users, on the platform and on a separate onboarding cluster.
const (
	HubUser           = "system:serviceaccount:" + common.HubNamespace + ":" + hubRelease
	OnboardingHubUser = onboarding.Username
)

var forbiddenLine = regexp.MustCompile(`.* is forbidden.*`)

// May asks the cluster whether a user has a right, written as "VERB RESOURCE[.GROUP][/SUBRESOURCE] [NAMESPACE|-] [NAME]".
func (c *Cluster) May(t testing.TB, user, right string) bool {
	t.Helper()
	words := append(strings.Fields(right), "", "")
	resource, subresource, _ := strings.Cut(words[1], "/")
	resource, group, _ := strings.Cut(resource, ".")
	allowed, err := c.allows(t.Context(), user, authorizationv1.ResourceAttributes{
		Verb: words[0], Group: group, Resource: resource, Subresource: subresource, Namespace: strings.TrimPrefix(words[2], "-"), Name: words[3],
	})
	Check(t, err)
	return allowed
}

func (c *Cluster) allows(ctx context.Context, user string, action authorizationv1.ResourceAttributes) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: user, ResourceAttributes: &action}}
	err := c.Create(ctx, review)
	return review.Status.Allowed, err
}

// awaitBindings waits until the authorizer's cache has what a ServiceAccount is bound to,
// since a process starts much sooner after its chart than a Pod would.
func (c *Cluster) awaitBindings(t testing.TB, account client.ObjectKey) {
	t.Helper()
	await := func(namespace string, subjects []rbacv1.Subject, ref rbacv1.RoleRef) {
		if !slices.Contains(subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: account.Name}) {
			return
		}
		local, global := Named[rbacv1.Role](namespace, ref.Name), Named[rbacv1.ClusterRole]("", ref.Name)
		if ref.Kind == "Role" {
			Check(t, c.Refresh(t, local))
		} else {
			Check(t, c.Refresh(t, global))
		}
		rules := slices.Concat(local.Rules, global.Rules)
		if len(rules) == 0 || len(rules[0].Resources) == 0 {
			return
		}
		rule := rules[0]
		action := authorizationv1.ResourceAttributes{Namespace: namespace, Verb: rule.Verbs[0], Group: rule.APIGroups[0], Resource: rule.Resources[0], Name: append(rule.ResourceNames, "")[0]}
		Eventually(t, func() error {
			if allowed, err := c.allows(t.Context(), serviceaccount.MakeUsername(account.Namespace, account.Name), action); !allowed {
				return errors.Join(err, fmt.Errorf("%s %s is not in force for %s", ref.Kind, ref.Name, account))
			}
			return nil
		})
	}
	local, global := &rbacv1.RoleBindingList{}, &rbacv1.ClusterRoleBindingList{}
	Check(t, errors.Join(c.List(t.Context(), local), c.List(t.Context(), global)))
	for _, binding := range local.Items {
		await(binding.Namespace, binding.Subjects, binding.RoleRef)
	}
	for _, binding := range global.Items {
		await("", binding.Subjects, binding.RoleRef)
	}
}

// accounts returns the hub's user on each cluster where its rights are those of the markers.
func (f *Fleet) accounts() map[*Cluster]string {
	accounts := map[*Cluster]string{f.Platform: HubUser}
	if f.Onboarding != nil {
		accounts[f.Onboarding] = OnboardingHubUser
	}
	return accounts
}

// countRefusedReads asks the hub's own metrics, because the audit log has only writes.
func (h *Hub) countRefusedReads(cluster *Cluster) int {
	if !h.pod.running() {
		return 0
	}
	metrics, _ := get(context.Background(), h.MetricsURL+"/metrics") // A hub that is still starting has none.
	sample := fmt.Sprintf(`rest_client_requests_total{code="403",host=%q,method="GET"} `, strings.TrimPrefix(cluster.Config().Host, "https://"))
	for line := range strings.Lines(metrics) {
		if value, found := strings.CutPrefix(line, sample); found {
			count, _ := strconv.ParseFloat(strings.TrimSpace(value), 64)
			return int(count)
		}
	}
	return 0
}

// noteRefusedReads keeps the counts of a process that is about to end.
func (h *Hub) noteRefusedReads() {
	for cluster := range h.fleet.accounts() {
		h.refusedReads[cluster] += h.countRefusedReads(cluster)
	}
}

// Start ends an outage. An API server refuses requests until it has loaded its roles, and those do not count against the hub.
func (c *Cluster) Start(ctx context.Context) error {
	if _, checked := c.fleet.accounts()[c]; !checked {
		return c.Cluster.Start(ctx)
	}
	for _, h := range c.fleet.hubs {
		h.refusedReads[c] += h.countRefusedReads(c)
	}
	before, beforeErr := c.Writes(ctx)
	err := c.Cluster.Start(ctx)
	after, afterErr := c.Writes(ctx)
	c.starts = append(c.starts, [2]int{len(before), len(after)})
	for _, h := range c.fleet.hubs {
		h.refusedReads[c] -= h.countRefusedReads(c)
	}
	return errors.Join(err, beforeErr, afterErr)
}

// checkRights returns an error for each right that a hub was denied.
func (f *Fleet) checkRights() error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	var denied []string
	for _, h := range f.hubs {
		h.noteRefusedReads()
		for cluster, count := range h.refusedReads {
			if count > 0 {
				denied = append(denied, fmt.Sprintf("%s: %d reads by %s; its log says: %s", cluster.Name, count, h.Identity, forbiddenLine.FindString(h.Log())))
			}
		}
	}
	for cluster, user := range f.accounts() {
		writes, err := cluster.Writes(ctx)
		if err != nil {
			return err
		}
		for i, write := range writes {
			early := slices.ContainsFunc(cluster.starts, func(start [2]int) bool { return start[0] <= i && i < start[1] })
			if write.User == user && write.Code == http.StatusForbidden && !early && !cluster.authorized(ctx, write) {
				denied = append(denied, cluster.Name+": "+write.String())
			}
		}
	}
	if len(denied) == 0 {
		return nil
	}
	slices.Sort(denied)
	return fmt.Errorf("the hub was denied requests; add +kubebuilder:rbac markers, and run `make generate`:\n%s", strings.Join(slices.Compact(denied), "\n"))
}

// authorized is true for a 403 that came from admission, as for a create in a namespace that is being deleted.
func (c *Cluster) authorized(ctx context.Context, write clusters.Write) bool {
	verbs := []string{write.Verb}
	if write.Verb == "patch" {
		verbs = append(verbs, "create") // An apply may have needed both.
	}
	for _, verb := range verbs {
		action := authorizationv1.ResourceAttributes{Verb: verb, Group: write.Group, Resource: write.Resource, Subresource: write.Subresource, Namespace: write.Namespace, Name: write.Name}
		if allowed, err := c.allows(ctx, write.User, action); err != nil || !allowed {
			return false
		}
	}
	return true
}
