package audit

import (
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

var noon = time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)

func hours(count int) time.Time { return noon.Add(time.Duration(count) * time.Hour) }

// written has annotations that are given as user, key and value.
func written(triples ...string) metav1.ObjectMeta {
	metadata := metav1.ObjectMeta{Name: "web", UID: "uid"}
	for triple := range slices.Chunk(triples, 3) {
		Annotate(&metadata, triple[0], triple[1], triple[2])
	}
	return metadata
}

func shoot(triples ...string) Sighting {
	return Sighting{Object: &fleet.Shoot{ObjectMeta: written(triples...)}, At: noon}
}

func registration(triples ...string) Sighting {
	return Sighting{Object: &install.ControllerRegistration{ObjectMeta: written(triples...)}, At: noon}
}

func heldBy(user string, until int) Sighting {
	return shoot(user, install.AnnotationHoldUntil, incident.FormatHold(hours(until), "502s"))
}

func installationHeldAt(object string, until int) Sighting {
	installation := &install.ControllerInstallation{ObjectMeta: written()}
	installation.Status.Hold = &install.Hold{Until: metav1.NewTime(hours(until)), Object: object}
	return Sighting{Object: installation, At: noon}
}

func (s Sighting) after(count int) Sighting { s.At = hours(count); return s }
func (s Sighting) gone() Sighting           { s.Gone = true; return s }

// replay reads the ledger from its mark at every step, as a restarted hub does.
func replay(sightings ...Sighting) (records []Record) {
	stored := &metav1.ObjectMeta{UID: "uid"}
	for _, sighting := range sightings {
		advance := LedgerOf(stored).See(sighting)
		metav1.SetMetaDataAnnotation(stored, common.AnnotationAudit, advance.Ledger.Mark())
		records = append(records, advance.Records...)
	}
	return records
}

func summary(r Record) string {
	words := []string{string(r.Event), r.Requester.Name, r.Change.Wave, string(r.Cause)}
	if r.From != nil && r.Until != nil {
		words = append(words, r.From.UTC().Format("15-")+r.Until.UTC().Format("15"))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestEachActHasOneRecord(t *testing.T) {
	const waves, paused = install.AnnotationApproveWaves, install.AnnotationRolloutPaused
	overwritten := heldBy("alice", 4)
	overwritten.Object.GetAnnotations()[install.AnnotationHoldUntil] = incident.FormatHold(hours(9), "")
	pin := incident.FormatPin(install.Pin{Revision: "r1"})
	for why, row := range map[string]struct {
		sightings []Sighting
		want      string
	}{
		"a hold that stays is not repeated": {[]Sighting{heldBy("alice", 4), heldBy("alice", 4).after(1)}, "hold.placed alice 12-16"},
		"a hub that comes late has the true end": {
			[]Sighting{heldBy("alice", 4), heldBy("alice", 4).after(6), heldBy("alice", 4).after(7)}, "hold.placed alice 12-16; hold.ended Expired 12-16",
		},
		"whoever lifts a hold is named": {
			[]Sighting{heldBy("alice", 4), shoot("bob", install.AnnotationHoldUntil, "").after(1)}, "hold.placed alice 12-16; hold.ended bob Lifted 12-13",
		},
		"a signature does not pass for the next writer's": {
			[]Sighting{heldBy("alice", 4), overwritten.after(1)}, "hold.placed alice 12-16; hold.ended Replaced 12-13; hold.placed 13-21",
		},
		"a hold ends with its Shoot":            {[]Sighting{heldBy("alice", 4), heldBy("alice", 4).after(2).gone()}, "hold.placed alice 12-16; hold.ended Deleted 12-14"},
		"a hold that the hub refuses is none":   {[]Sighting{heldBy("alice", 1000), shoot("", install.AnnotationHoldUntil, "soon")}, ""},
		"a Shoot's hold is not one per release": {[]Sighting{installationHeldAt("", 4)}, ""},
		"a hold inside a shoot gives way to a longer one": {
			[]Sighting{installationHeldAt("ConfigMap a/b", 4), installationHeldAt("", 8).after(1)}, "hold.placed 12-16; hold.ended Replaced 12-13",
		},
		"a pin needs no end": {[]Sighting{shoot("alice", install.AnnotationPinPrefix+"web", pin), shoot().after(3)}, "pin.placed alice; pin.ended Lifted 12-15"},
		"a second approval does not take over the first": {
			[]Sighting{registration("alice", waves, "r1/canary"), registration("bob", waves, "r1/canary,r1/rest"), registration()},
			"rollout.approved alice canary; rollout.approved bob rest",
		},
		"an expedite without a reason is none": {
			[]Sighting{registration("bob", install.AnnotationExpedite, "2"), registration("alice", install.AnnotationExpedite, "2 CVE")}, "rollout.expedited alice",
		},
		"the same thing twice is two records": {
			[]Sighting{registration("alice", paused, "true"), registration(), registration("alice", paused, "true")},
			"rollout.paused alice; rollout.resumed Lifted 12-12; rollout.paused alice",
		},
		"an approval outlives its object": {[]Sighting{registration("alice", install.AnnotationApproveRemoval, install.ApproveDeletion).gone()}, "removal.approved alice"},
	} {
		var got []string
		ids := map[string]bool{}
		for _, record := range replay(row.sightings...) {
			got, ids[record.ID] = append(got, summary(record)), true
		}
		if strings.Join(got, "; ") != row.want || len(ids) != len(got) {
			t.Errorf("%s: got %q with %d IDs, want %q", why, got, len(ids), row.want)
		}
	}
}

func TestARecordSaysWhatWasAskedFor(t *testing.T) {
	for want, sighting := range map[Change]Sighting{
		{Registration: "web", Run: 2, Reason: "a bad CVE"}: registration("alice", install.AnnotationExpedite, incident.FormatExpedite(2, "a bad CVE")),
		{Reason: "502s"}:                      heldBy("alice", 4),
		{Registration: "dns", Reason: "502s"}: shoot("alice", incident.HoldKey("dns"), incident.FormatHold(hours(4), "502s")),
		{Registration: "dns", Revision: "r1"}: shoot("alice", install.AnnotationPinPrefix+"dns", incident.FormatPin(install.Pin{Revision: "r1"})),
	} {
		if records := replay(sighting); len(records) != 1 || records[0].Change != want {
			t.Errorf("got %+v, want one record of %+v", records, want)
		}
	}
}

func TestARepeatHasTheSameID(t *testing.T) {
	ids := func(records []Record) (all []string) {
		for _, record := range records {
			all = append(all, record.ID)
		}
		return all
	}
	first, repeated := ids(replay(heldBy("alice", 4), heldBy("bob", 8))), ids(replay(heldBy("alice", 4), heldBy("bob", 8).after(1)))
	if len(first) != 3 || !slices.Equal(first, repeated) {
		t.Errorf("first %v, and an hour later %v", first, repeated)
	}
}

func TestTheLedgerWakesForTheFirstEnd(t *testing.T) {
	two := shoot("", incident.HoldKey("a"), incident.FormatHold(hours(5), ""), "", incident.HoldKey("b"), incident.FormatHold(hours(2), ""))
	if wait := (Ledger{}).See(two).Wait; wait != 2*time.Hour {
		t.Errorf("it waits %s", wait)
	}
}

func TestARestoredObjectIsRecordedAgain(t *testing.T) {
	sighting := heldBy("alice", 4)
	mark := LedgerOf(sighting.Object).See(sighting).Ledger.Mark()
	sighting.Object.GetAnnotations()[common.AnnotationAudit] = mark
	if spent := SpentSignatures(sighting.Object); len(spent) != 0 {
		t.Errorf("a signature in force is spent: %v", spent)
	}

	restored, _ := sighting.Object.DeepCopyObject().(client.Object)
	restored.SetUID("other")
	records := LedgerOf(restored).See(Sighting{Object: restored, At: noon}).Records
	if len(records) != 1 || !records[0].Object.Restored || len(SpentSignatures(restored)) != 1 {
		t.Errorf("got %+v, and the spent signatures %v", records, SpentSignatures(restored))
	}
}
