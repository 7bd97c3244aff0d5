package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/onboarding"
)

func (e *exam) checkRights(ctx context.Context, c *Check) {
	for _, roles := range e.roles() {
		on, where := e.holder(roles[0])
		what := "the hub's rights on " + where
		if !e.available(c, on, what) {
			continue
		}
		account, flag := e.hub.User, "--hub-user"
		if on != e.platform {
			account, flag = e.onboardingUser(), "--hub-onboarding-user"
		}
		switch {
		case account != "":
			e.review(ctx, c, what, roles, account)
		case e.hub.unreadable != nil:
			c.failedTo(what, e.hub.unreadable)
		default:
			c.skipped(Gap{What: what, Why: "the hub does not run from its chart, so its account is not known", Fix: "Name it with " + flag + " NAME."})
		}
	}
}

func (e *exam) onboardingUser() string {
	if e.hub.OnboardingUser != "" {
		return e.hub.OnboardingUser
	}
	if asHub, _ := e.asHub(); asHub != nil && asHub.user.Username != "" {
		return asHub.user.Username
	}
	if e.hub.deployment != nil {
		return onboarding.Username
	}
	return ""
}

func (e *exam) review(ctx context.Context, c *Check, what string, roles []string, account string) {
	var sets []string
	if slices.Contains(roles, rolePlatform) {
		if sets = []string{setPlatform}; !e.hub.SkipCRDs {
			sets = append(sets, setCRDs)
		}
	}
	if slices.Contains(roles, roleOnboarding) {
		sets = append(sets, setOnboarding)
	}
	rights, err := rightsOf(sets, e.hub.Parts)
	if e.hub.SkipCRDs {
		// The onboarding set has these among its others.
		rights = slices.DeleteFunc(rights, func(r right) bool { return r.Resource == "customresourcedefinitions" && r.Name != "" })
	}
	on, where := e.holder(roles[0])
	var denied []right
	if err == nil {
		denied, err = on.deniedTo(ctx, account, append(groupsOf(account), e.hub.Groups...), rights)
	}
	if err != nil {
		c.failedTo(what, err)
		return
	}
	if on == e.platform && len(e.hub.Parts) > 0 {
		c.looked("%s on %s, with %s", display.Count(len(rights), "right"), where, strings.Join(e.hub.Parts, ", "))
	} else {
		c.looked("%s on %s", display.Count(len(rights), "right"), where)
	}
	if len(denied) > 0 {
		finding := Finding{Severity: Failed, Reason: "RightsMissing",
			Message: fmt.Sprintf("On %s, the hub's account %s lacks %d of the %d rights that this version needs.", where, account, len(denied), len(rights))}
		finding.Fix, finding.Commands = e.grant(on, account, sets)
		c.found(finding, describeRights(denied)...)
	}
}

// groupsOf returns those that the API server gives a user, which a review does not add.
func groupsOf(account string) []string {
	if namespace, _, err := serviceaccount.SplitUsername(account); err == nil {
		return append(serviceaccount.MakeGroupNames(namespace), user.AllAuthenticated)
	}
	return []string{user.AllAuthenticated}
}

// deniedTo asks the authorizer. A review is never stored.
func (c *cluster) deniedTo(ctx context.Context, account string, groups []string, rights []right) (denied []right, _ error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	allowed := make([]bool, len(rights))
	inParallel(len(rights), func(i int) {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{User: account, Groups: groups, ResourceAttributes: &rights[i]}}
		if err := c.Create(ctx, review); err != nil {
			stop(err)
		}
		allowed[i] = review.Status.Allowed
	})
	for i, r := range rights {
		if !allowed[i] {
			denied = append(denied, r)
		}
	}
	return denied, context.Cause(ctx)
}

// describeRights gives each resource one item, with its verbs.
func describeRights(rights []right) (described []Item) {
	for _, r := range rights {
		name := strings.TrimSuffix(schema.GroupResource{Group: r.Group, Resource: r.Resource}.String()+"/"+r.Subresource, "/")
		if r.Name != "" {
			name += " named " + r.Name
		}
		if r.Namespace != "" {
			name += " in " + r.Namespace
		}
		if i := slices.IndexFunc(described, func(item Item) bool { return item.Name == name }); i >= 0 {
			described[i].Detail += ", " + r.Verb
		} else {
			described = append(described, Item{Name: name, Detail: r.Verb})
		}
	}
	return described
}

func (e *exam) grant(on *cluster, account string, sets []string) (fix string, commands []string) {
	d := e.hub.deployment
	switch {
	case on != e.platform && account == onboarding.Username:
		return "Prepare the onboarding cluster again, which sets the rights.", []string{e.initCommand()}
	case on == e.platform && d != nil && account == serviceaccount.MakeUsername(common.HubNamespace, hubName):
		release := cmp.Or(d.Annotations["meta.helm.sh/release-name"], hubName)
		return "Upgrade the hub's release with the chart of this version, which puts its roles back. Helm 3 neither has nor needs --force-conflicts.",
			[]string{on.command("helm", "upgrade", release, "./charts/trellis-hub", "-n", common.HubNamespace, "--reset-then-reuse-values", "--force-conflicts")}
	}
	return fmt.Sprintf("Grant it the rules in the hub chart's folder rbac: those of %s, and their files for the parts that are on.", strings.Join(sets, ".yaml, ")+".yaml"), nil
}
