//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/audit"
)

// auditReader follows the stream of a private fleet's hub.
type auditReader struct {
	hub  *harness.Hub
	read int
}

// all leaves out the accounts of the hub's own controllers. A repeated ID fails the test.
func (a *auditReader) all(t *testing.T) (records []audit.Record) {
	t.Helper()
	seen := map[string]bool{}
	for line := range strings.Lines(a.hub.AuditStream()) {
		var record audit.Record
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Schema != audit.Schema || seen[record.ID] {
			t.Fatalf("a bad or repeated record: %s", line)
		}
		if seen[record.ID] = true; record.Access == nil || record.Access.Credential != fleet.CredentialImpersonation {
			records = append(records, record)
		}
	}
	return records
}

// next waits until the records since its last call are the wanted ones and no others, each written
// as "EVENT REQUESTER [CAUSE]". The requester is the last part of a verified name, or else "-".
func (a *auditReader) next(t *testing.T, want ...string) (fresh []audit.Record) {
	t.Helper()
	slices.Sort(want)
	harness.Eventually(t, func() error {
		fresh = a.all(t)[a.read:]
		var got []string
		for _, record := range fresh {
			who := ""
			if name := record.Requester.Name; record.Requester.Verified {
				who = name[strings.LastIndex(name, ":")+1:]
			}
			got = append(got, strings.TrimSpace(fmt.Sprint(record.Event, " ", cmp.Or(who, "-"), " ", record.Cause)))
		}
		slices.Sort(got)
		return sameAs("the new records", strings.Join(got, "; "), strings.Join(want, "; "))
	})
	a.read += len(fresh)
	return fresh
}

// accessInMonth runs the query of docs/audit.md on a stream, for the month that starts on a day.
func accessInMonth(t *testing.T, stream, from, until string) string {
	t.Helper()
	page, err := os.ReadFile("../docs/audit.md")
	harness.Check(t, err)
	_, query, _ := strings.Cut(string(page), "--arg until 2030-04-01 '")
	query, _, _ = strings.Cut(query, "' audit.jsonl")
	return harness.Run(t, harness.Command{Path: "jq", Args: []string{"-rs", "--arg", "from", from, "--arg", "until", until, query}, Stdin: stream}).Must(t).Stdout
}
