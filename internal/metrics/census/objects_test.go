package census

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"sigs.k8s.io/yaml"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

// parse reads YAML in which <11:00> is a time of that day.
func parse[T any](t *testing.T, text string, into *T) {
	t.Helper()
	check(t, yaml.UnmarshalStrict([]byte(strings.NewReplacer("<", `"2030-01-01T`, ">", `:00Z"`).Replace(text)), into))
}

// atNoon returns the series of the given metrics that are not zero.
func atNoon(t *testing.T, o *objects, prefixes ...string) samples {
	t.Helper()
	counts, some := tally{}, samples{}
	counts.add(o, noon)
	for series, value := range scrape(t, prometheus.CollectorFunc(counts.report)).nonZero() {
		for _, prefix := range prefixes {
			if strings.HasPrefix(series, prefix) {
				some[series] = value
			}
		}
	}
	return some
}

func TestAccessInTrouble(t *testing.T) {
	const (
		granted = `secretRef: {name: s}, audit: {since: <08:00>}, `
		ready   = `conditions: [{type: Ready, status: "True"}]`
		away    = `conditions: [{type: Ready, status: "False", reason: ShootNotReady}]`
		expired = `conditions: [{type: Stalled, status: "True", reason: Expired}]`
		renewal = "trellis_access_renewals_failing"
		revoke  = "trellis_access_revocations_pending"
	)
	for _, row := range []struct{ why, metadata, spec, status, state, trouble string }{
		{why: "a token that is renewed in time", status: granted + `tokenExpiresAt: <12:40>, ` + ready, state: "Token,Ready"},
		{why: "its shoot is away", status: granted + `tokenExpiresAt: <12:40>, ` + away, state: "Token,Progressing", trouble: renewal},
		{why: "no replica has looked after it", status: granted + `tokenExpiresAt: <11:59>, ` + ready, state: "Token,Ready", trouble: renewal},
		{why: "a token that lasts as long as the access needs no renewal", status: granted + `expiresAt: <13:00>, tokenExpiresAt: <13:00>, ` + away, state: "Token,Progressing"},
		{why: "a shorter one does", status: granted + `expiresAt: <14:00>, tokenExpiresAt: <13:00>, ` + away, state: "Token,Progressing", trouble: renewal},
		{why: "a pause lets a token run out", metadata: `annotations: {trellis.dev/paused: "true"}`, status: granted + `tokenExpiresAt: <11:00>, ` + ready, state: "Token,Paused"},
		{why: "there has never been a token", status: away, state: "Token,Progressing"},
		{why: "expiry is no failure", status: `expiresAt: <11:00>, ` + expired, state: "Token,Expired"},
		{why: "the account has outlived the ttl", status: granted + `expiresAt: <11:00>, tokenExpiresAt: <10:00>, ` + away, state: "Token,Progressing", trouble: revoke},
		{why: "people's bindings have outlived the request", metadata: `deletionTimestamp: <11:00>`, spec: `, oidc: {}`, status: granted + away, state: "OIDC,Deleting", trouble: revoke},
		{why: "a deleted request was never granted", metadata: `deletionTimestamp: <11:00>`, status: away, state: "Token,Deleting"},
	} {
		t.Run(row.why, func(t *testing.T) {
			o := &objects{}
			parse(t, `[{metadata: {`+row.metadata+`}, spec: {credential: Token`+row.spec+`}, status: {`+row.status+`}}]`, &o.requests.Items)
			want := samples{"trellis_access_requests{" + row.state + "}": 1}
			if row.trouble != "" {
				want[row.trouble] = 1
			}
			if diff := cmp.Diff(want, atNoon(t, o, "trellis_access")); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			o.requests.Items[0].Spec = fleet.AccessRequestSpec{Credential: fleet.CredentialImpersonation}
			if trouble := atNoon(t, o, renewal, revoke); len(trouble) > 0 {
				t.Errorf("an account of the hub's own has %v", trouble)
			}
		})
	}
}

func TestDeletionsCountFromWhenTheyMayBegin(t *testing.T) {
	o := &objects{}
	parse(t, `[{metadata: {deletionTimestamp: <10:00>}}, {metadata: {deletionTimestamp: <11:59>}}, {}]`, &o.shoots.Items)
	parse(t, `[{metadata: {deletionTimestamp: <01:00>}, status: {removals: {count: 1}}}, {metadata: {deletionTimestamp: <11:58>}}]`, &o.registrations.Items)
	parse(t, `[{metadata: {deletionTimestamp: <11:57>}}]`, &o.installations.Items)
	parse(t, `[{metadata: {deletionTimestamp: <11:56>}}]`, &o.requests.Items)
	// The API server's clock is ahead.
	parse(t, `[{metadata: {deletionTimestamp: <12:01>}}]`, &o.bindings.Items)
	parse(t, `[{metadata: {deletionTimestamp: <01:00>}, spec: {deletionGracePeriod: 24h}}, {metadata: {name: waits, deletionTimestamp: <01:00>}}]`, &o.buckets.Items)
	parse(t, `
- {metadata: {deletionTimestamp: <01:00>}, spec: {deletionGracePeriod: 10h}}
- {metadata: {deletionTimestamp: <01:00>}, spec: {deletionGracePeriod: 12h, bucketRef: {name: waits}}}
`, &o.entries.Items)
	const count, age = "trellis_deletions", "trellis_oldest_deletion_age_seconds"
	want := samples{
		count + "{Shoot}": 2, age + "{Shoot}": 7200,
		count + "{ControllerRegistration}": 1, age + "{ControllerRegistration}": 120,
		count + "{ControllerInstallation}": 1, age + "{ControllerInstallation}": 180,
		count + "{AccessRequest}": 1, age + "{AccessRequest}": 240,
		count + "{ShootBinding}": 1,
		count + "{BackupEntry}":  1, age + "{BackupEntry}": 3600,
	}
	if diff := cmp.Diff(want, atNoon(t, o, count, age)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
