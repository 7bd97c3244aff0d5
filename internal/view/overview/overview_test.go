package overview

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

func parse(t *testing.T, text string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		t.Fatal(err)
	}
}

// troubled has a failed upgrade on eu, a conflict on us, and a release on a shoot that is not shown.
func troubled(t *testing.T) *objects {
	t.Helper()
	var o objects
	parse(t, `
- metadata: {namespace: default, name: eu, labels: {env: prod}}
  status: {kubernetesVersion: v1.36.3, conditions: [{type: Ready, status: "True"}]}
- metadata: {namespace: default, name: us}
  status: {conditions: [{type: Ready, status: "False", reason: Unreachable, message: "no \e[31mroute"}]}
`, &o.shoots.Items)
	parse(t, `
- metadata: {name: dns}
  status: {revisionRef: {name: r2}, chart: {name: dns, version: 2.0.0, digest: "sha256:2"}, conditions: [{type: Ready, status: "True"}]}
`, &o.deployments.Items)
	parse(t, `
- metadata: {name: dns}
  spec: {deployment: {deploymentRef: {name: dns}, policy: Always, shootSelector: {matchLabels: {a: b}}}}
  status:
    revisionRef: {name: r2}
    conditions: [{type: Stalled, status: "True", reason: ShootsFailed, message: 2 failed}]
    shoots: {wanted: 3, ready: 1, failed: 2}
    failures: [{shoot: default/eu, reason: Hook, message: hook failed}, {shoot: default/us, reason: Conflict, message: taken}]
`, &o.registrations.Items)
	parse(t, `
- metadata: {namespace: default}
  spec: {shootRef: {name: eu}, release: {namespace: dns, name: dns}, source: {kind: ControllerRegistration, name: dns}, reasons: [{cause: Always}], revisionRef: {name: r2}}
  status:
    wanted: {version: 2.0.0}
    running: {version: 1.0.0, helmRevision: 4}
    conditions: [{type: Stalled, status: "True", reason: Hook, message: hook failed}]
- metadata: {namespace: default}
  spec: {shootRef: {name: hidden}, source: {kind: ControllerRegistration, name: dns}}
`, &o.installations.Items)
	return &o
}

func TestJSONContract(t *testing.T) {
	for want, from := range map[string]*objects{
		`{ready: true, shoots: [], installs: [], services: [], problems: [], exceptions: []}`: {},
		`
ready: false
shoots:
- {namespace: default, name: eu, ready: true, state: Ready, kubernetesVersion: v1.36.3, labels: {env: prod}}
- {namespace: default, name: us, ready: false, state: Progressing, reason: Unreachable, message: "no \e[31mroute", labels: {}}
installs:
- name: dns
  ready: false
  state: Failed
  reason: ShootsFailed
  message: 2 failed
  chart: {name: dns, version: 2.0.0, digest: "sha256:2"}
  policy: Always
  rolloutPaused: false
  selector: a=b
  shoots: {wanted: 3, ready: 1, progressing: 0, failed: 2, removing: 0}
  releases:
  - {shoot: default/eu, namespace: dns, name: dns, ready: false, state: Failed, reason: Hook, message: hook failed,
     wantedVersion: 2.0.0, runningVersion: 1.0.0, helmRevision: 4}
services: []
exceptions: []
problems:
- {shoot: default/us, state: Progressing, reason: Unreachable, message: "no \e[31mroute"}
- {install: dns, shoot: default/eu, state: Failed, reason: Hook, message: hook failed, wantedVersion: 2.0.0, runningVersion: 1.0.0}
- {install: dns, shoot: default/us, state: Failed, reason: Conflict, message: taken}
`: troubled(t),
	} {
		data, err := json.Marshal(build(from))
		if err != nil {
			t.Fatal(err)
		}
		var gotTree, wantTree map[string]any
		parse(t, string(data), &gotTree)
		parse(t, want, &wantTree)
		if diff := cmp.Diff(wantTree, gotTree); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestPrint(t *testing.T) {
	var out strings.Builder
	build(troubled(t)).Print(&out, "default", "")
	want := `SHOOT   STATE         KUBERNETES   LABELS
eu      Ready         v1.36.3      env=prod
us      Progressing   -            <none>

INSTALL   STATE    CHART   VERSION   READY   SELECTOR
dns       Failed   dns     2.0.0     1/3     a=b

Not ready:
  shoot us: Progressing: no �[31mroute
  dns on eu (wants 2.0.0, runs 1.0.0): Failed: hook failed
  dns on us: Failed: taken
`
	if diff := cmp.Diff(want, out.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestPrintListsHoldsAndPins(t *testing.T) {
	from, until := troubled(t), incident.FormatHold(time.Now().Add(time.Hour), "")
	from.shoots.Items[0].Annotations = map[string]string{
		incident.HoldKey("dns"):             until + " 502s",
		install.AnnotationPinPrefix + "dns": incident.FormatPin(install.Pin{Revision: "r1", Reason: "legacy clients"}),
	}
	from.shoots.Items[1].Annotations = map[string]string{incident.HoldKey(""): until, incident.HoldKey("dns"): "2020-01-01T00:00:00Z ended"}
	var out strings.Builder
	build(from).Print(&out, "default", "")
	want := `

Holds, pins and drift:
  dns on eu: held until ` + until + `: 502s
  dns on eu: pinned to revision r1: legacy clients
  everything on us: held until ` + until + "\n\n"
	if !strings.Contains(out.String(), want) {
		t.Errorf("want %s in:\n%s", want, &out)
	}
}

func TestAFailingServiceIsAProblem(t *testing.T) {
	from := troubled(t)
	from.installations.Items[0].Spec.Source.Kind = "Crossplane"
	var out strings.Builder
	build(from).Print(&out, "default", "")
	for _, part := range []string{"Crossplane/dns   eu      Failed   1.0.0", "Crossplane/dns on eu (wants 2.0.0, runs 1.0.0): Failed: hook failed"} {
		if !strings.Contains(out.String(), part) {
			t.Errorf("%q is missing from:\n%s", part, out.String())
		}
	}
}

func TestDemandProblems(t *testing.T) {
	from := troubled(t)
	from.registrations.Items[0].Spec.Deployment.Policy = "OnDemand"
	parse(t, `[{type: Ready, status: "True"}, {type: DemandServed, status: "False", reason: Unserved, message: nobody}, {type: ExtensionsReady, status: "False", message: refused}]`, &from.shoots.Items[0].Status.Conditions)
	// The registration reports this conflict too.
	parse(t, `[{type: DemandServed, status: "False", reason: Conflict, message: taken}]`, &from.shoots.Items[1].Status.Conditions)
	parse(t, `[{metadata: {namespace: default, name: stray}, spec: {shootRef: {name: typo}}}]`, &from.buckets.Items)

	for filtered, strays := range map[bool]int{false: 1, true: 0} {
		from.filtered = filtered
		var out strings.Builder
		build(from).Print(&out, "default", "")
		for part, want := range map[string]int{
			"<on demand> a=b": 1, "shoot eu: Failed: nobody": 1, "shoot eu: Progressing: refused": 1, "taken": 1, "BackupBucket/stray on typo": strays,
		} {
			if got := strings.Count(out.String(), part); got != want {
				t.Errorf("want %q %d times in:\n%s", part, want, &out)
			}
		}
	}
}

func TestAnInstallsOwnProblemIsListed(t *testing.T) {
	for want, change := range map[string]func(*objects){
		"does not exist": func(o *objects) { o.deployments.Items = nil },
		"no status":      func(o *objects) { o.deployments.Items[0].Generation++ },
		// Its failed shoots are not shown, so nothing else says why it is not ready.
		"2 failed": func(o *objects) { o.shoots.Items = nil },
	} {
		from := troubled(t)
		change(from)
		var out strings.Builder
		build(from).Print(&out, "", "")
		if _, line, _ := strings.Cut(out.String(), "install dns: "); !strings.Contains(line, want) {
			t.Errorf("want %q in:\n%s", want, &out)
		}
	}
}

func TestAStuckUninstallIsListedOnceForItsShoot(t *testing.T) {
	from := troubled(t)
	parse(t, `{deletionTimestamp: "2020-01-01T00:00:00Z"}`, &from.installations.Items[0].ObjectMeta)
	var states []string
	for _, problem := range build(from).Problems {
		if problem.Shoot == "default/eu" {
			states = append(states, string(problem.State))
		}
	}
	if diff := cmp.Diff([]string{"Deleting"}, states); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRolloutsAreExplained(t *testing.T) {
	const older, held = `{revisionRef: {name: r1}}`, `{removal: {because: a typo, token: t}}`
	for _, tc := range []struct{ why, registration, installation, want string }{
		{"a shoot that is back does not wait for a hub", `{status: {rollout: {phase: RolledBack}, conditions: [{type: Stalled, status: "True", reason: RolledBack, message: r2 failed}]}}`, older, "install dns: Failed: r2 failed"},
		{"a halt is more than its failed shoots", `{status: {rollout: {phase: Halted}, conditions: [{type: Stalled, status: "True", reason: Halted, message: halted}]}}`, `{}`, "install dns: Failed: halted"},
		{"a pause names its end", `{status: {rollout: {phase: Progressing}, conditions: [{type: Ready, status: "False", reason: RolloutPaused}]}}`, older, "trellis rollout resume dns"},
		{"a pause shows while nothing waits", `{metadata: {annotations: {install.trellis.dev/rollout-paused: "true"}}, status: {conditions: [{type: Ready, status: "True"}]}}`, `{}`, "Ready (rollout paused)"},
		{"a held release has not failed", `{status: {conditions: [{type: Stalled, status: "True", reason: RemovalHeld}]}}`, held, "dns on eu: Held: a typo"},
	} {
		from := troubled(t)
		r, in := &from.registrations.Items[0], &from.installations.Items[0]
		r.Status.Failures, r.Status.Shoots, in.Status = nil, install.ShootCounts{}, install.ControllerInstallationStatus{}
		parse(t, `{conditions: [{type: Ready, status: "True"}]}`, &in.Status)
		parse(t, tc.registration, r)
		parse(t, tc.installation, &in.Spec)
		var out strings.Builder
		build(from).Print(&out, "default", "")
		if !strings.Contains(out.String(), tc.want) || strings.Contains(out.String(), "hub is running") {
			t.Errorf("%s: want %q in:\n%s", tc.why, tc.want, &out)
		}
	}
}

func TestAClusterThatIsStuckWithoutAShoot(t *testing.T) {
	var from objects
	parse(t, `
- {metadata: {name: a}, status: {conditions: [{type: Ready, status: "False", reason: Provisioning, message: no host}]}}
- {metadata: {name: b}, status: {conditions: [{type: Ready, status: "False", reason: NoFreeSlot}]}}
- {metadata: {name: c}, status: {conditions: [{type: Ready, status: "True"}]}}
`, &from.instances.Items)
	var out strings.Builder
	if build(&from).Print(&out, "default", ""); !strings.HasSuffix(out.String(), "Not ready:\n  BlueprintInstance/a: Progressing: no host\n") {
		t.Errorf("got:\n%s", out.String())
	}
	if from.filtered = true; !build(&from).Ready {
		t.Error("a selector shows a cluster that it does not select")
	}
}

func TestAShootThatIsBackHasNotFailed(t *testing.T) {
	from := troubled(t)
	r, in := &from.registrations.Items[0], &from.installations.Items[0]
	parse(t, `{rollout: {phase: RolledBack}, conditions: [{type: Stalled, status: "True", reason: RolledBack, message: r2 failed}]}`, &r.Status)
	parse(t, `{spec: {revisionRef: {name: r1}}, status: {conditions: [{type: Ready, status: "True"}]}}`, in)
	var out strings.Builder
	build(from).Print(&out, "default", "")
	if text := out.String(); !strings.Contains(text, "1/3 (1 on an earlier revision)") || !strings.HasSuffix(text, "route\n  install dns: Failed: r2 failed\n  dns on us: Failed: taken\n") {
		t.Errorf("got:\n%s", text)
	}
}

func TestReleasesThatWaitForAShootShareItsLine(t *testing.T) {
	from := troubled(t)
	from.registrations.Items[0].Status.Failures = nil
	parse(t, `{spec: {shootRef: {name: us}}, status: {conditions: [{type: Ready, status: "False", reason: ShootNotReady, message: see its status}]}}`, &from.installations.Items[0])
	var out strings.Builder
	o := build(from)
	o.Print(&out, "default", "")
	if text := out.String(); !strings.Contains(text, "route\n    waiting for it: dns\n") || strings.Contains(text, "see its status") {
		t.Errorf("got:\n%s", text)
	}
	if last := o.Problems[len(o.Problems)-1]; last.Install != "dns" || last.Shoot != "default/us" {
		t.Errorf("the JSON has lost the release: %+v", o.Problems)
	}
}

func TestAReleasedShootSaysWhatIsNext(t *testing.T) {
	from := troubled(t)
	parse(t, `{annotations: {trellis.dev/released: team-a/app}}`, &from.shoots.Items[0].ObjectMeta)
	var out strings.Builder
	if build(from).Print(&out, "default", ""); !strings.Contains(out.String(), "Given back by tenants: eu. Clean each") {
		t.Errorf("got:\n%s", &out)
	}
}
