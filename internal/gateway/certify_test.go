package gateway

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/pki"
)

func TestWhoGetsACertificate(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	type change = func(*fleet.Shoot)
	joined := func(s *fleet.Shoot) { s.Annotations[fleet.AnnotationSpokeKey], s.Status.SpokeKey = "A", "A" }
	expired := func(s *fleet.Shoot) { s.Annotations[fleet.AnnotationJoinExpires] = now.Format(time.RFC3339) }
	rejoining := func(s *fleet.Shoot) { delete(s.Annotations, fleet.AnnotationSpokeKey) }
	gone := func(s *fleet.Shoot) { *s = fleet.Shoot{} }
	deleted := func(s *fleet.Shoot) { s.DeletionTimestamp = &metav1.Time{Time: now} }
	direct := func(s *fleet.Shoot) { s.Spec.Connection = fleet.Connection{Kubeconfig: &fleet.KubeconfigConnection{}} }
	replaced := func(s *fleet.Shoot) { s.Annotations = nil }

	for _, row := range []struct {
		why     string
		shoot   []change
		who     applicant
		refusal string
	}{
		{"a fresh token joins", nil, applicant{key: "A", secret: "s"}, ""},
		{"a join whose answer was lost is repeated, however late", []change{joined, expired}, applicant{key: "A", secret: "s"}, ""},
		{"a second spoke", []change{joined}, applicant{key: "B", secret: "s"}, "already used"},
		{"too late", []change{expired}, applicant{key: "A", secret: "s"}, "expired at 2030-01-01"},
		{"an expiry that was removed is not eternity", []change{func(s *fleet.Shoot) { delete(s.Annotations, fleet.AnnotationJoinExpires) }}, applicant{key: "A", secret: "s"}, "expired"},
		{"another Shoot's token", nil, applicant{key: "A", secret: "other"}, "not that of a Shoot"},
		{"the stored hash is no token", nil, applicant{key: "A", secret: pki.Hash([]byte("s"))}, "not that of a Shoot"},
		{"no Shoot reads like a wrong token", []change{gone}, applicant{key: "A", secret: "s"}, "not that of a Shoot"},
		{"a Shoot on its way out", []change{deleted}, applicant{key: "A", secret: "s"}, "not that of a Shoot"},
		{"nothing to show, and no key yet", nil, applicant{key: "A"}, "accepts this spoke's key"},
		{"a renewal", []change{joined}, applicant{key: "B", holds: "A"}, ""},
		{"a renewal whose answer was lost", []change{joined}, applicant{key: "A", holds: "old"}, ""},
		{"the tunnel is needed to clean up", []change{joined, deleted}, applicant{key: "B", holds: "A"}, ""},
		{"another shoot's key", []change{joined}, applicant{key: "B", holds: "C"}, "accepts this spoke's key"},
		{"a rejoin revokes, though status is behind", []change{joined, rejoining}, applicant{key: "B", holds: "A"}, "accepts this spoke's key"},
		{"a tool has replaced the annotations", []change{joined, replaced}, applicant{key: "B", holds: "A"}, ""},
		{"the Shoot connects otherwise now", []change{joined, direct}, applicant{key: "A", holds: "A"}, "accepts this spoke's key"},
	} {
		shoot := &fleet.Shoot{Spec: fleet.ShootSpec{Connection: fleet.Connection{Spoke: &fleet.SpokeConnection{}}}}
		shoot.Annotations = map[string]string{fleet.AnnotationJoinToken: pki.Hash([]byte("s")), fleet.AnnotationJoinExpires: now.Add(time.Hour).Format(time.RFC3339)}
		for _, apply := range row.shoot {
			apply(shoot)
		}
		refusal := row.who.judge(types.NamespacedName{Namespace: "sites", Name: "edge"}, shoot, now)
		if (refusal == nil) != (row.refusal == "") || refusal != nil && !strings.Contains(refusal.Message, row.refusal) {
			t.Errorf("%s: refusal %v, want %q", row.why, refusal, row.refusal)
		}
	}
}
