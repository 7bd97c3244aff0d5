package accessrequest

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/pershoot"
)

func TestAnEndIsRecordedUnlessAccessIsRuledOut(t *testing.T) {
	ready := func(status metav1.ConditionStatus, reason string) common.Status {
		return common.Status{Conditions: []metav1.Condition{{Type: common.ConditionReady, Status: status, Reason: reason}}}
	}
	for why, row := range map[string]struct {
		status          fleet.AccessRequestStatus
		mode            fleet.Mode
		hadSecret, want bool
	}{
		"the hub was killed before its first status": {want: true},
		"but not on a shoot where it grants nothing": {mode: fleet.ModeReadOnly},
		"it is older than the stream":                {status: fleet.AccessRequestStatus{Status: ready(metav1.ConditionTrue, "Granted")}, want: true},
		"it never got a connection":                  {status: fleet.AccessRequestStatus{Status: ready(metav1.ConditionFalse, "ShootNotReady")}},
		"its deletion overtook the status":           {status: fleet.AccessRequestStatus{Status: ready(metav1.ConditionFalse, "ShootNotReady")}, hadSecret: true, want: true},
		"its end is recorded already":                {status: fleet.AccessRequestStatus{Audit: fleet.AccessAudit{Records: 2}}, hadSecret: true},
	} {
		request := &fleet.AccessRequest{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{fleet.AnnotationCreatedAt: "set"}}, Status: row.status}
		shoot := &fleet.Shoot{ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{fleet.AnnotationClusterID: "id"}}, Spec: fleet.ShootSpec{Mode: row.mode}}
		if got := mayHaveUnnotedAccess(request, pershoot.Target{Shoot: shoot}, row.hadSecret); got != row.want {
			t.Errorf("%s: got %t", why, got)
		}
	}
}

func TestALateRevocationEndsWithTheLastToken(t *testing.T) {
	expiry := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
	for why, row := range map[string]struct {
		oidc       *fleet.OIDCAccess
		late, want time.Duration
	}{
		"a token may outlast the ttl a little": {late: time.Minute, want: time.Minute},
		"but not by a day":                     {late: 24 * time.Hour, want: shortestToken},
		"people keep their bindings":           {oidc: &fleet.OIDCAccess{}, late: 24 * time.Hour, want: 24 * time.Hour},
	} {
		request := &fleet.AccessRequest{
			Spec: fleet.AccessRequestSpec{Credential: fleet.CredentialToken, OIDC: row.oidc}, Status: fleet.AccessRequestStatus{ExpiresAt: &metav1.Time{Time: expiry}},
		}
		if got := revokedAt(request, expiry.Add(row.late)).Sub(expiry); got != row.want {
			t.Errorf("%s: access ends %s after the ttl, want %s", why, got, row.want)
		}
	}
}
