// Package holders says who has access to shoots now.
package holders

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/display"
)

// Filter chooses what List returns. An empty Namespace or Shoot means all.
type Filter struct {
	Namespace, Shoot string
	Selector         labels.Selector
	// Controllers adds the accounts that have no credential, as the hub's own.
	Controllers bool
}

// Holder is access that exists now, in the words of the audit stream.
type Holder struct {
	Requester common.Requester `json:"requester"`
	Object    audit.Object     `json:"object"`
	Shoot     *audit.Shoot     `json:"shoot"`
	From      *metav1.Time     `json:"from,omitempty"`
	Until     *metav1.Time     `json:"until,omitempty"`
	Access    *audit.Access    `json:"access"`
	// State is the reason of the request's Ready condition.
	State string `json:"state"`
}

// List returns what has been granted and is not known to be revoked, whatever its ttl says.
func List(ctx context.Context, c client.Reader, filter Filter) ([]Holder, error) {
	requests, shoots := &fleet.AccessRequestList{}, &fleet.ShootList{}
	for _, list := range []client.ObjectList{requests, shoots} {
		if err := c.List(ctx, list, client.InNamespace(filter.Namespace)); err != nil {
			return nil, err
		}
	}
	byKey := map[client.ObjectKey]*fleet.Shoot{}
	for i := range shoots.Items {
		byKey[client.ObjectKeyFromObject(&shoots.Items[i])] = &shoots.Items[i]
	}
	// A mistyped name must not read as a shoot that nobody can reach.
	known := filter.Shoot == "" || slices.ContainsFunc(shoots.Items, func(shoot fleet.Shoot) bool { return shoot.Name == filter.Shoot })
	holders := []Holder{}
	for i := range requests.Items {
		request := &requests.Items[i]
		key, status := client.ObjectKey{Namespace: request.Namespace, Name: request.Spec.ShootRef.Name}, request.Status
		holder := Holder{
			Requester: status.Audit.Requester, Object: audit.ObjectOf("AccessRequest", request), Shoot: audit.ShootOf(key, byKey[key]),
			From: status.Audit.Since, Until: status.ExpiresAt, Access: audit.AccessOf(request, status.Username),
		}
		if ready := meta.FindStatusCondition(status.Conditions, common.ConditionReady); ready != nil {
			holder.State = ready.Reason
		}
		// A Secret is access, even if the audit stream has yet to be told of it.
		if (holder.From != nil || status.SecretRef != nil) && filter.passes(holder) {
			holders = append(holders, holder)
		}
	}
	if !known && len(holders) == 0 {
		return nil, fmt.Errorf("there is no Shoot %q in %s: `trellis status -A` lists them", filter.Shoot, filter.where())
	}
	slices.SortStableFunc(holders, func(a, b Holder) int {
		return cmp.Or(cmp.Compare(a.Shoot.Namespace, b.Shoot.Namespace), cmp.Compare(a.Shoot.Name, b.Shoot.Name))
	})
	return holders, nil
}

func (f Filter) where() string {
	if f.Namespace == "" {
		return "any namespace"
	}
	return "namespace " + f.Namespace
}

func (f Filter) passes(h Holder) bool {
	return (f.Shoot == "" || f.Shoot == h.Shoot.Name) && f.Selector.Matches(labels.Set(h.Shoot.Labels)) &&
		(f.Controllers || h.Access.Credential != fleet.CredentialImpersonation)
}

// Print writes a table.
func Print(out io.Writer, holders []Holder) {
	rows := [][]string{{"SHOOT", "REQUESTER", "RIGHTS", "UNTIL", "STATE", "REQUEST", "KNOWN IN THE SHOOT AS"}}
	for _, h := range holders {
		until := "no end"
		if h.Until != nil {
			until = h.Until.Local().Format(time.RFC3339)
		}
		rows = append(rows, []string{h.Shoot.Namespace + "/" + h.Shoot.Name, h.Who(), h.Rights(), until, h.State, h.Object.Name, h.Subjects()})
	}
	display.Table(out, rows)
}

// Who names the requester.
func (h Holder) Who() string {
	who := cmp.Or(h.Requester.Name, "unknown")
	if h.Requester.Name != "" && !h.Requester.Verified {
		who = "unverified: " + who
	}
	if h.Access.Claim != "" {
		who += " (claim " + h.Access.Claim + ")"
	}
	return who
}

// Rights sums up the roles and rules.
func (h Holder) Rights() string {
	var rights []string
	add := func(what, namespace string) {
		if namespace != "" {
			what += " in " + namespace
		}
		rights = append(rights, what)
	}
	for _, role := range h.Access.RoleRefs {
		add(role.Name, role.Namespace)
	}
	for _, permission := range h.Access.Permissions {
		add(display.Count(len(permission.Rules), "rule"), permission.Namespace)
	}
	return display.Some(rights)
}

// Subjects says as whom the shoot knows the holder.
func (h Holder) Subjects() string {
	var subjects []string
	for _, user := range h.Access.Users {
		subjects = append(subjects, "user "+user)
	}
	for _, group := range h.Access.Groups {
		subjects = append(subjects, "group "+group)
	}
	return cmp.Or(h.Access.Account, strings.Join(subjects, ", "))
}
