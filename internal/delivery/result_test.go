package delivery

import (
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/inputs"
)

func TestSanitize(t *testing.T) {
	for _, row := range []struct{ why, reason, message, wantReason, wantMessage string }{
		{"a plain report passes", "QuotaExceeded", "no room", "QuotaExceeded", "no room"},
		{"a provider's error may repeat a key", "Refused", "bad key AKIASECRET", "Refused", "bad key ***"},
		{"a key can look like a reason", "AKIASECRET", "", "Reported", ""},
		{"the platform would refuse the whole status for this reason", "not a reason", "", "Reported", ""},
	} {
		t.Run(row.why, func(t *testing.T) {
			reason, message := sanitize(&metav1.Condition{Reason: row.reason, Message: row.message}, inputs.Secrets{"AKIASECRET"})
			if reason != row.wantReason || message != row.wantMessage {
				t.Errorf("got %q, %q; want %q, %q", reason, message, row.wantReason, row.wantMessage)
			}
		})
	}
}
