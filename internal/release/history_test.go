package release

import (
	"testing"
	"time"
)

func TestRival(t *testing.T) {
	const flux = "Flux's helm-controller"
	made := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	later := made.Add(time.Second)
	ours := Record{Installation: "ours", Changed: later}
	for _, row := range []struct {
		why     string
		records []Record
		want    string
	}{
		{"there is no release", nil, ""},
		{"the hub is not its own rival", []Record{ours}, ""},
		{"the old owner has stopped", []Record{{Controller: flux, Changed: later}, ours}, ""},
		{"a release that is yet to be adopted has no rival", []Record{{Controller: flux, Changed: later}}, ""},
		{"nor has one that was always another installation's", []Record{{Installation: "theirs", Changed: later}}, ""},
		{"a person's helm is drift", []Record{ours, {Installation: "ours", Changed: later}, {Changed: later}}, ""},
		{"Flux has written over the hub's record", []Record{ours, {Controller: flux, Changed: later}}, flux},
		{"it may have copied the hub's labels", []Record{ours, {Installation: "ours", Controller: flux, Changed: later}}, flux},
		{"another installation has taken the release", []Record{ours, {Installation: "theirs", Changed: later}}, "another Trellis installation"},
		{"an installation that is made anew starts afresh", []Record{ours, {Controller: flux, Changed: made}}, ""},
	} {
		if got := (History{Records: row.records}).Rival("ours", made); got != row.want {
			t.Errorf("%s: got %q, want %q", row.why, got, row.want)
		}
	}
}
