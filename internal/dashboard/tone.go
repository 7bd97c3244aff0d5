package dashboard

import (
	"cmp"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/state"
)

// tone is a colour and a shape. Tones are ordered by how much they need somebody.
type tone int

const (
	toneWell tone = iota
	toneBehind
	toneBusy
	toneWaiting
	toneAway
	toneFailed
	tones
)

// String is the tone's name in the style sheet.
func (t tone) String() string {
	return [tones]string{"well", "behind", "busy", "waiting", "away", "failed"}[t]
}

// badge is a state as it is drawn: never a tone without a word.
type badge struct {
	Tone  tone
	Word  string
	Cause string
}

// IsWell is true where the shape is enough for the eye.
func (b badge) IsWell() bool { return b.Tone == toneWell }

func (b badge) isBroken() bool { return b.Tone >= toneAway }

func badgeOf(v state.Verdict) badge {
	b := badge{Tone: toneBusy, Word: string(v.State), Cause: v.Cause()}
	switch {
	case v.State == state.Ready:
		b.Tone = toneWell
	case v.State == state.Failed:
		b.Tone = toneFailed
	case v.State == state.Held, v.State == state.Paused:
		b.Tone = toneWaiting
	case v.Reason == state.ReasonNotUpdated:
		b.Tone, b.Word = toneBehind, "Behind"
	case v.State == state.Pending:
		b.Cause = cmp.Or(b.Cause, "the hub has yet to report on the latest change")
	}
	return b
}

// stuckAfter is how long a shoot's deletion may take before it is a problem, as for `trellis doctor`.
const stuckAfter = 15 * time.Minute

func badgeOfShoot(v state.Verdict, deletedAt *metav1.Time) badge {
	b := badgeOf(v)
	switch {
	case v.State == state.Progressing && state.IsLost(v):
		b.Tone, b.Word = toneAway, v.Reason
	case v.State == state.Deleting && deletedAt != nil && time.Since(deletedAt.Time) > stuckAfter:
		b.Tone, b.Word = toneAway, "Stuck deleting"
	}
	return b
}

// on claims nothing about a release on a shoot that the hub cannot use.
func (b badge) on(shoot badge) badge {
	if shoot.isBroken() && b.Tone <= toneBusy {
		return badge{Tone: toneAway, Word: "Unknown"}
	}
	return b
}

// badgeOfInstall names what stops a rollout, where the state alone would not.
func badgeOfInstall(v state.Verdict) badge {
	b := badgeOf(v)
	if v.State == state.Failed && state.HasStopped(install.Phase(v.Reason)) || v.State == state.Progressing && state.IsWait(v.Reason) {
		named := badgeOfStage(v.Reason)
		b.Tone, b.Word = max(b.Tone, named.Tone), named.Word
	}
	return b
}

// stages has the phases of runs, the states of waves and the reasons for which rollouts wait.
var stages = map[string]badge{
	"Complete": {Tone: toneWell}, "Passed": {Tone: toneWell},
	"Superseded": {Tone: toneBehind}, "Queued": {Tone: toneBehind}, "NotReached": {Tone: toneBehind, Word: "Not reached"},
	"GoingBack": {Tone: toneBusy, Word: "Going back"},
	"Paused":    {Tone: toneWaiting}, "Held": {Tone: toneWaiting}, "Undone": {Tone: toneWaiting},
	"AwaitingApproval": {Tone: toneWaiting, Word: "Awaits approval"}, "RemovalHeld": {Tone: toneWaiting, Word: "Removal held"},
	"NoHealthySuccess": {Tone: toneWaiting, Word: "Unproven"},
	"Halted":           {Tone: toneFailed}, "RolledBack": {Tone: toneFailed, Word: "Rolled back"},
}

func badgeOfStage(stage string) badge {
	b, known := stages[stage]
	if !known {
		b.Tone = toneBusy
	}
	b.Word = cmp.Or(b.Word, stage)
	return b
}

// tally counts things by tone.
type tally [tones]int

// Well counts those that need nothing.
func (t tally) Well() int { return t[toneWell] }

// Total counts all.
func (t tally) Total() (total int) {
	for _, count := range t {
		total += count
	}
	return total
}

// segment is a part of a bar, in shares of its width.
type segment struct {
	Tone     tone
	X, Width string
}

// Segments widens small shares, so that one failure in a thousand shows.
func (t tally) Segments() (segments []segment) {
	const smallest = 0.03
	var shares [tones]float64
	var sum, x float64
	for tone, count := range t {
		if count > 0 {
			shares[tone] = max(smallest, float64(count)/float64(t.Total()))
			sum += shares[tone]
		}
	}
	percent := func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share/sum) }
	for i, share := range shares {
		if share > 0 {
			segments = append(segments, segment{Tone: tone(i), X: percent(x), Width: percent(share)})
			x += share
		}
	}
	return segments
}
