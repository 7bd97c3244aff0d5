package why

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func parse[T any](t *testing.T, text string) (parsed T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

// The e2e tests cover what a hub brings about. These are the installations that it leaves alone.
func TestWhatIsLeftAloneIsExplained(t *testing.T) {
	shoot := parse[demand.State](t, `
shoot:
  metadata: {namespace: default, name: eu}
  spec: {trust: Operator}
  status: {conditions: [{type: Ready, status: "True"}], extensions: [{type: dns, ready: false, reason: Refused, message: "no \e[31mzone"}]}
installations:
- metadata: {name: a}
  spec: {source: {kind: ControllerRegistration, name: lost}, release: {namespace: a, name: a}, reasons: [{cause: Always}], revisionRef: {name: r}}
- metadata: {name: b}
  spec: {source: {kind: ControllerRegistration, name: paused}, release: {namespace: b, name: b}, reasons: [{cause: Always}], revisionRef: {name: r}}
- metadata: {name: c}
  spec: {source: {kind: Crossplane, name: team}, release: {namespace: c, name: c}}
`)
	offer := func(text string) *demand.Offer {
		return demand.NewOffer(parse[*install.ControllerRegistration](t, text), nil, nil)
	}
	var out strings.Builder
	Explain(shoot, demand.NewOffers(
		offer(`{metadata: {name: paused, annotations: {trellis.dev/paused: "true"}}, spec: {deployment: {trust: [Operator]}}}`),
		offer(`{metadata: {name: early}, spec: {deployment: {policy: Always, trust: [Operator], deploymentRef: {name: late}}}}`),
	)).Print(&out)
	want := `Shoot default/eu: Ready

Needed, but not installed:
  early: ControllerDeployment late of early is missing or not ready

Installed:
  lost (release a/a): Pending
    because:  its policy is Always, and it selects the shoot
    held:     there is no ControllerRegistration lost; restore it, or delete the installation
  paused (release b/b): Pending
    because:  its policy is Always, and it selects the shoot
    held:     ControllerRegistration paused is paused
  Crossplane team (release c/c): Pending

Extensions:
  dns: Not ready: no �[31mzone
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAHeldReleaseIsNotSaidToBeSelected(t *testing.T) {
	held := Installation{Verdict: state.Verdict{State: state.Held}, Reasons: []Reason{{Message: "it selects the shoot"}}, Hold: &Cause{Message: "a label is lost"}}
	if _, notes := held.Remarks(); !cmp.Equal(notes, []Note{{"held", "a label is lost"}}) {
		t.Errorf("got %v", notes)
	}
}
