package audit

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/names"
)

// Ledger is what the stream has been told of one object's holds, pins and approvals. The object's mark stores it.
type Ledger struct {
	UID types.UID `json:"-"`
	// Step counts the changes, so that the same thing done twice has two IDs.
	Step    int64            `json:"step"`
	Entries map[string]entry `json:"entries,omitempty"`
}

type entry struct {
	Digest string `json:"digest"`
	// What lasts is kept whole, for the record of its end.
	From    *metav1.Time `json:"from,omitempty"`
	Lasting *act         `json:"lasting,omitempty"`
}

// LedgerOf reads an object's mark. That of a restored object could be anybody's work, so all is recorded again.
func LedgerOf(object metav1.Object) Ledger {
	ledger := Ledger{UID: object.GetUID()}
	if stored, own := strings.CutPrefix(Mark(object), string(ledger.UID)+" "); own && json.Unmarshal([]byte(stored), &ledger) != nil {
		return Ledger{UID: object.GetUID()}
	}
	return ledger
}

// Mark returns the value of common.AnnotationAudit that stores the ledger.
func (l Ledger) Mark() string { return string(l.UID) + " " + encode(l) }

func encode[T Ledger | act](value T) string {
	encoded, _ := json.Marshal(value) // Text, numbers and times always encode.
	return string(encoded)
}

// Sighting is one state of an object.
type Sighting struct {
	Kind   string
	Object client.Object
	// Gone means that this is the last state of a deleted object.
	Gone bool
	At   time.Time
}

// Advance is what follows from a sighting.
type Advance struct {
	Ledger Ledger
	// Records lack their shoot, and have requesters that are yet to be verified.
	Records []Record
	// Wait is how soon time alone changes something, or zero.
	Wait time.Duration
}

// See compares the ledger with an object. It is pure.
func (l Ledger) See(s Sighting) Advance {
	inForce, wait := actsOn(s.Object, s.At)
	next := Advance{Ledger: Ledger{UID: l.UID, Step: l.Step, Entries: map[string]entry{}}, Wait: wait}
	for _, key := range slices.Sorted(maps.Keys(l.Entries)) {
		was := l.Entries[key]
		if is, remains := inForce[key]; remains && was.Digest == is.digest() {
			next.Ledger.Entries[key] = was
		} else if remains || key == statusHold && holdInForce(s.Object) != nil {
			next.end(s, key, was, CauseReplaced)
		} else {
			next.end(s, key, was, CauseLifted)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(inForce)) {
		is := inForce[key]
		if _, known := next.Ledger.Entries[key]; !known {
			next.begin(s, key, is)
		}
		if s.Gone {
			next.end(s, key, next.Ledger.Entries[key], CauseDeleted)
		} else if is.Until != nil && (next.Wait == 0 || is.Until.Sub(s.At) < next.Wait) {
			next.Wait = is.Until.Sub(s.At)
		}
	}
	if len(next.Records) > 0 {
		next.Ledger.Step++
	}
	return next
}

func (a act) digest() string { return names.Digest(encode(a)) }

func (a *Advance) begin(s Sighting, key string, is act) {
	noted := entry{Digest: is.digest()}
	if endOf[is.Event] != "" {
		noted.From, noted.Lasting = &metav1.Time{Time: s.At}, &is
	}
	a.Ledger.Entries[key] = noted
	annotation, _, _ := strings.Cut(key, " ")
	a.add(s, key, noted, Record{Event: is.Event, Requester: common.Requester{Name: signer(s.Object, annotation)}, Until: is.Until, Change: is.Change})
}

func (a *Advance) end(s Sighting, key string, was entry, cause Cause) {
	if was.Lasting == nil {
		return
	}
	record := Record{Event: endOf[was.Lasting.Event], Cause: cause, Until: &metav1.Time{Time: s.At}, Change: was.Lasting.Change}
	if until := was.Lasting.Until; until != nil && !until.After(s.At) {
		record.Cause, record.Until = CauseExpired, until
	} else if cause != CauseDeleted {
		record.Requester.Name = signer(s.Object, key)
	}
	a.add(s, key, was, record)
}

func (a *Advance) add(s Sighting, key string, noted entry, record Record) {
	record.ID = names.Digest(string(a.Ledger.UID), strconv.FormatInt(a.Ledger.Step, 10), string(record.Event), key, noted.Digest)
	record.Object, record.From = ObjectOf(s.Kind, s.Object), noted.From
	a.Records = append(a.Records, record)
}

// Verify says whether the name in a signature was checked.
func (s Sighting) Verify(ctx context.Context, live client.Reader, name string) (common.Requester, error) {
	return verify(ctx, live, s.Object, common.Requester{Name: name, Verified: true}, metav1.NewTime(s.At))
}
