package tenancy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// host is a Ready shoot of the pool, with annotations as key and value in turn.
func host(name string, annotations ...string) Host {
	shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Labels: map[string]string{"pool": "dev"}}}
	shoot.Status.Conditions = []metav1.Condition{{Type: common.ConditionReady, Status: metav1.ConditionTrue}}
	for i := 0; i < len(annotations); i += 2 {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, annotations[i], annotations[i+1])
	}
	return NewHost(shoot, nil)
}

func TestWhichShootAClaimGets(t *testing.T) {
	const released, reserved = fleet.AnnotationReleased, fleet.AnnotationReservedFor
	own := Mark(BindingKey(types.NamespacedName{Namespace: "team", Name: "app"}).Name)
	changed := func(h Host, change func(*fleet.Shoot)) Host { change(h.Shoot); return h }
	for _, row := range []struct {
		why      string
		capacity int
		hosts    []Host
		want     string
	}{
		{"by name, so that it is repeatable", 0, []Host{host("b"), host("a")}, "a"},
		{"one that is taken", 0, []Host{host("a", Mark("x"), "Exclusive")}, ""},
		{"one that others share", 0, []Host{host("a", Mark("x"), "Shared")}, ""},
		{"a tenant's own cluster that the selector happens to match", 3, []Host{host("a", Mark("x"), "Imported")}, ""},
		{"one that has had a tenant, even this one", 0, []Host{host("a", released, "team/app")}, ""},
		{"nor is that shared", 3, []Host{host("a", released, "other/app")}, ""},
		{"an operator has passed it on", 0, []Host{host("a", released, "other/app", reserved, "team")}, "a"},
		{"to somebody else", 0, []Host{host("a", reserved, "other")}, ""},
		{"a reserved one first, to leave the rest to others", 0, []Host{host("a"), host("b", reserved, "team")}, "b"},
		{"paused or abandoned", 0, []Host{host("a", common.AnnotationPaused, "true"), host("b", fleet.AnnotationAbandon, "true")}, ""},
		{"read-only", 0, []Host{changed(host("a"), func(s *fleet.Shoot) { s.Spec.Mode = fleet.ModeReadOnly })}, ""},
		{"not ready", 0, []Host{changed(host("a"), func(s *fleet.Shoot) { s.Status.Conditions = nil })}, ""},
		{"out of the pool since it was listed", 0, []Host{changed(host("a"), func(s *fleet.Shoot) { s.Labels = nil })}, ""},
		{"the least loaded", 3, []Host{host("a", Mark("x"), "Shared", Mark("y"), "Shared"), host("b", Mark("z"), "Shared")}, "b"},
		{"its own, restored without the binding", 0, []Host{host("a"), host("b", own, "Exclusive")}, "b"},
		{"its own namespace likewise, on a shoot that is full", 1, []Host{host("a"), host("b", own, "Shared")}, "b"},
		{"a seat that it shared does not become the whole shoot", 0, []Host{host("a", own, "Shared")}, ""},
		{"full", 1, []Host{host("a", Mark("x"), "Shared")}, ""},
	} {
		got := ""
		pool := Pool{Selector: labels.SelectorFromSet(labels.Set{"pool": "dev"}), Capacity: row.capacity}
		if seat := pool.Choose(row.hosts, fleet.ObjectKey{Namespace: "team", Reference: common.Reference{Name: "app"}}); seat != nil {
			got = seat.ShootRef.Name
			if (seat.Namespace != "") != (row.capacity > 0) {
				t.Errorf("%s: the seat is %+v", row.why, seat)
			}
		}
		if got != row.want {
			t.Errorf("%s: got %q, want %q", row.why, got, row.want)
		}
	}
}

func TestABindingHoldsItsOwnClusterAlone(t *testing.T) {
	binding := fleet.ShootBinding{ObjectMeta: metav1.ObjectMeta{Name: "x"}, Spec: fleet.ShootBindingSpec{Seat: &fleet.Seat{
		ShootRef: fleet.ObjectKey{Namespace: "default", Reference: common.Reference{Name: "a"}}, Tenancy: fleet.TenancyExclusive, TakenAt: &metav1.Time{}, ClusterID: "one",
	}}}
	if unmarked := host("a", fleet.AnnotationClusterID, "one").Shoot; len(NewHost(unmarked, []fleet.ShootBinding{binding}).Tenants) != 1 {
		t.Error("a Shoot that has lost its mark counts as free")
	}
	if Holds(&binding, host("a", fleet.AnnotationClusterID, "two").Shoot) {
		t.Error("a later cluster of that name is the tenant's")
	}
}

func TestABindingFromABackupJoinsNoLaterTenant(t *testing.T) {
	const released, reserved = fleet.AnnotationReleased, fleet.AnnotationReservedFor
	for _, row := range []struct {
		why         string
		tenancy     fleet.Tenancy
		annotations []string
		holds       bool
	}{
		{"the next tenant has the shoot", fleet.TenancyExclusive, []string{Mark("y"), "Exclusive"}, false},
		{"others share it now", fleet.TenancyExclusive, []string{Mark("y"), "Shared"}, false},
		{"the next tenant's things are there", fleet.TenancyExclusive, []string{released, "other/app"}, false},
		{"it was shared, and is now one tenant's", fleet.TenancyShared, []string{Mark("y"), "Exclusive"}, false},
		{"or has been", fleet.TenancyShared, []string{released, "other/app"}, false},
		{"neighbours are no obstacle", fleet.TenancyShared, []string{Mark("y"), "Shared"}, true},
		{"nor is a release that an operator has passed on to it", fleet.TenancyShared, []string{released, "other/app", reserved, "team"}, true},
	} {
		binding := &fleet.ShootBinding{ObjectMeta: metav1.ObjectMeta{Name: "x"}, Spec: fleet.ShootBindingSpec{ClaimRef: fleet.ObjectKey{Namespace: "team"}, Seat: &fleet.Seat{
			ShootRef: fleet.ObjectKey{Namespace: "default", Reference: common.Reference{Name: "a"}}, Tenancy: row.tenancy, TakenAt: &metav1.Time{}, ClusterID: "one",
		}}}
		if holds := Holds(binding, host("a", append(row.annotations, fleet.AnnotationClusterID, "one")...).Shoot); holds != row.holds {
			t.Errorf("%s: it holds the shoot: %t", row.why, holds)
		}
	}
}

func TestNoNamesLeadToAnotherTenantsBinding(t *testing.T) {
	long := strings.Repeat("x", 62)
	seen := map[types.NamespacedName]bool{}
	for _, claim := range [][2]string{{"a-b", "c"}, {"a", "b-c"}, {"a", "b.c"}, {long + "a", long + "a"}, {long + "a", long + "b"}, {long + "b", long + "a"}} {
		key := BindingKey(types.NamespacedName{Namespace: claim[0], Name: claim[1]})
		if seen[key] || len(key.Name) > 63 {
			t.Errorf("%v has the binding %s", claim, key.Name)
		}
		seen[key] = true
	}
}

func TestWhatAccessAClassAllows(t *testing.T) {
	oidc := func(prefix string, tokens fleet.TokenPolicy) *fleet.OIDCPolicy {
		return &fleet.OIDCPolicy{UsernamePrefix: prefix, GroupsPrefix: prefix, Tokens: tokens}
	}
	whole, shared := fleet.Seat{Tenancy: fleet.TenancyExclusive}, fleet.Seat{Tenancy: fleet.TenancyShared, Namespace: "mine"}
	for _, row := range []struct {
		why    string
		policy *fleet.OIDCPolicy
		seat   fleet.Seat
		role   string
		people *fleet.People
		want   string
	}{
		{"a whole shoot", nil, whole, "view", nil, "[{ClusterRole view }] <nil>"},
		{"only the tenant's namespace", nil, shared, "view", nil, "[{ClusterRole view mine}] <nil>"},
		{"another role", nil, whole, "edit", nil, `does not offer the ClusterRole "edit"; it offers view, cluster-admin`},
		{"a class that has stopped sharing", nil, shared, "cluster-admin", nil, "not given on a shared shoot"},
		{"OIDC is required", oidc("", fleet.TokensForbidden), whole, "view", nil, "gives no tokens"},
		{"OIDC is not set up", nil, whole, "view", &fleet.People{Users: []string{"u"}}, "no OIDC provider"},
		{"the prefix is the operators'", oidc("sso:", fleet.TokensAllowed), whole, "view", &fleet.People{Users: []string{"u"}, Groups: []string{"g"}}, "{[sso:u] [sso:g]}"},
		{"a prefix that a tenant completes", oidc("sys", fleet.TokensAllowed), whole, "view", &fleet.People{Groups: []string{"tem:authenticated"}}, "Kubernetes' own name"},
	} {
		class := &fleet.ShootClass{Spec: fleet.ShootClassSpec{Access: fleet.AccessPolicy{ClusterRoles: []string{"view", "cluster-admin"}, OIDC: row.policy}}}
		spec, err := Rights(class, &row.seat, &fleet.AccessClaim{Spec: fleet.AccessClaimSpec{ClusterRole: row.role, OIDC: row.people}})
		got := fmt.Sprint(spec.RoleRefs, spec.OIDC)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, row.want) {
			t.Errorf("%s: got %s, want %s", row.why, got, row.want)
		}
	}
}

func TestALimitIsAlsoTheDefault(t *testing.T) {
	start, class := time.Unix(0, 0), &fleet.ShootClass{}
	hours := func(n time.Duration) *metav1.Duration { return &metav1.Duration{Duration: n * time.Hour} }
	if ends, err := Expiry(class, start, nil, hours(8)); err != nil || ends.Sub(start) != 8*time.Hour {
		t.Errorf("no ttl: %v, %v", ends, err)
	}
	if ends, err := Expiry(class, start, nil, nil); err != nil || ends != nil {
		t.Errorf("no ttl and no limit: %v, %v", ends, err)
	}
	if _, err := Expiry(class, start, hours(9), hours(8)); err == nil {
		t.Error("a longer ttl is allowed")
	}
}
