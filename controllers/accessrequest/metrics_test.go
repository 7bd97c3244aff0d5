package accessrequest

import (
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"k8s.io/utils/lru"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/metrics"
)

func TestARecordIsCountedOnceUnderItsEvent(t *testing.T) {
	h := &handler{counted: lru.New(countedRecords)}
	request := &fleet.AccessRequest{Spec: fleet.AccessRequestSpec{Credential: fleet.CredentialToken}}
	for event, record := range map[string]audit.Record{
		"granted":   {Event: audit.AccessGranted},
		"changed":   {Event: audit.AccessChanged},
		"renewed":   {Event: audit.AccessRenewed},
		"revoked":   {Event: audit.AccessRevoked, Cause: audit.CauseDeleted},
		"expired":   {Event: audit.AccessRevoked, Cause: audit.CauseExpired},
		"abandoned": {Event: audit.AccessAbandoned, Cause: audit.CauseExpired},
	} {
		counter := metrics.AccessEvents.WithLabelValues(event, "Token")
		before := testutil.ToFloat64(counter)
		record.ID = event
		h.count(request, record)
		h.count(request, record)
		if got := testutil.ToFloat64(counter) - before; got != 1 {
			t.Errorf("%s was counted %v times", event, got)
		}
	}
}
