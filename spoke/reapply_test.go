package spoke

import (
	"maps"
	"testing"
	"time"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/join"
)

// commit returns a token, and a function that applies its Shoot as a GitOps tool would: it sets two annotations and leaves the rest.
func (w *world) commit(name string) (token join.Token, apply func()) {
	committed := named(&fleet.Shoot{}, w.key(name))
	token, err := w.notice().Invite(committed, w.now().Add(time.Hour))
	check(w.T, err)
	return token, func() {
		shoot := w.shoot(name)
		maps.Copy(shoot.Annotations, committed.Annotations)
		check(w.T, admin.Update(w.Context(), shoot))
	}
}

func TestATokenThatGitPutsBackStaysUsed(t *testing.T) {
	w := newWorld(t)
	w.invite("edge", false)
	first, apply := w.commit("edge")
	apply()
	check(t, w.agent("edge", &first).enrol(t.Context()))
	apply()
	wantError(t, w.agent("second", &first).enrol(t.Context()), "already used")

	w.invite("edge", true)
	apply()
	wantError(t, w.agent("second", &first).enrol(t.Context()), "already used")
	if _, outcome := w.gateway.Endpoint(t.Context(), w.shoot("edge")); outcome.Reason != "JoinTokenSpent" {
		t.Errorf("the Shoot's reason is %s", outcome.Reason)
	}
}

func TestATokenThatGitPutsBackStaysReplaced(t *testing.T) {
	w := newWorld(t)
	w.invite("edge", false)
	first, apply := w.commit("edge")
	apply()
	w.join("edge")
	apply()
	wantError(t, w.agent("second", &first).enrol(t.Context()), "already used")
	w.awaitTunnel("edge")
}

func TestARejoinCanComeFromGit(t *testing.T) {
	w := newWorld(t)
	old := w.join("edge")
	token, apply := w.commit("edge")
	apply()
	check(t, w.agent("second", &token).enrol(t.Context()))
	w.awaitLog(old, "accepts this spoke's key")
	wantError(t, w.agent("third", &token).enrol(t.Context()), "already used")
}
