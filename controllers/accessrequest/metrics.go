package accessrequest

import (
	"strings"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/metrics"
)

// countedRecords is enough for every pass that can be tried again at one time.
const countedRecords = 8192

// count counts a record once, though a pass whose status write has failed comes with it again.
func (h *handler) count(request *fleet.AccessRequest, record audit.Record) {
	if _, repeated := h.counted.Get(record.ID); repeated {
		return
	}
	h.counted.Add(record.ID, nil)
	event := strings.TrimPrefix(string(record.Event), "access.")
	if record.Event == audit.AccessRevoked && record.Cause == audit.CauseExpired {
		event = "expired"
	}
	metrics.AccessEvents.WithLabelValues(event, metrics.CredentialOf(request)).Inc()
}
