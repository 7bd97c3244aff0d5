package release

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// The objects hold what the server normalises, defaults or drops, so every row also shows that this is no drift.
const (
	deployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {tier: web}, creationTimestamp: null}
spec:
  replicas: 2
  paused: false
  minReadySeconds: 0
  selector: {matchLabels: {app: app}}
  template:
    metadata: {labels: {app: app}, annotations: {}}
    spec:
      hostNetwork: false
      automountServiceAccountToken: false
      priorityClassName: ""
      nodeSelector: {}
      affinity:
      volumes: []
      containers:
      - name: app
        image: app:1
        args: [--a, --b]
        env: [{name: A, value: a}, {name: EMPTY, value: ""}]
        ports: [{containerPort: 80}]
        resources: {requests: {cpu: 0.5, memory: 1024Mi}}
      - {name: side, image: "side:1", env: [], resources: {}}
status: {}`
	service = `{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {clusterIP: "", selector: {app: app}, ports: [{name: http, port: 80}]}}`
	config  = `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, generation: 3}, data: {key: value, blank: ""}}`
	secret  = `{apiVersion: v1, kind: Secret, metadata: {name: app}, data: {tls.crt: ""}, stringData: {password: hunter2, token: ""}}`
	role    = `
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: app}
rules: [{apiGroups: [""], resources: [pods], verbs: [get], resourceNames: [one]}, {apiGroups: [""], resources: [services], verbs: [get]}]`
	aggregatedRole = `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NAME}, rules: []}`
	webhooks       = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAME}
webhooks:
- {name: empty.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: "", service: {name: a, namespace: a}}}
- {name: absent.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}
- {name: newline.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: Cg==, service: {name: a, namespace: a}}}
- {name: filled.example.org, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: b3du, service: {name: a, namespace: a}}}`
	gadget = `{apiVersion: NAME.example.org/v1, kind: Gadget, metadata: {name: app}, spec: {zones: [a, b], selfSigned: {}, size: 1}}`

	gadgetCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.NAME.example.org}
spec:
  group: NAME.example.org
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer}
              selfSigned: {type: object}
              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}
              peers:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}}}`
)

const (
	person  = "kubectl-edit"
	program = "some-operator"

	pod       = "/spec/template/spec"
	container = pod + "/containers/0"
	sidecar   = pod + "/containers/1"
)

type edit struct {
	why         string
	object      string
	by          string
	subresource []string
	// An empty value removes what is at the pointer.
	at, value string
	ignore    []install.IgnoreRule
	stays     bool
	// upgradeRestores marks the removals that an upgrade cannot tell from a field that is new in the chart.
	upgradeRestores bool
	// unnamed marks an edit whose drift is only what it removed. The server keeps no record of who removes.
	unnamed bool
}

func ignoring(paths ...string) []install.IgnoreRule { return []install.IgnoreRule{{Paths: paths}} }

var edits = []edit{
	{why: "a person changes a field", object: deployment, by: person, at: container + "/image", value: `"app:2"`},
	{why: "a program changes a field", object: deployment, by: program, at: container + "/image", value: `"app:2"`},
	{why: "a program removes a field", object: deployment, by: program, at: container + "/resources/requests/cpu"},
	{why: "a removed false is not the same as false", object: deployment, by: person, at: pod + "/automountServiceAccountToken"},
	{why: "a false that the server drops is switched on", object: deployment, by: program, at: pod + "/hostNetwork", value: `true`},
	{why: "a removed key that was blank", object: config, by: person, at: "/data/blank"},
	{why: "a removed empty object that has a meaning", object: gadget, by: person, at: "/spec/selfSigned"},
	{why: "a removed container", object: deployment, by: person, at: sidecar},
	{why: "an atomic list grows", object: deployment, by: program, at: container + "/args/2", value: `"--c"`},
	{why: "a keyed list is reordered", object: deployment, by: person, at: container + "/env", value: `[{"name":"EMPTY"},{"name":"A","value":"a"}]`, unnamed: true},
	{why: "a set loses an entry", object: gadget, by: person, at: "/spec/zones/1"},
	{why: "a person adds to a set", object: gadget, by: person, at: "/spec/zones/2", value: `"c"`},
	{why: "a changed label of the chart", object: deployment, by: program, at: "/metadata/labels/tier", value: `"db"`},
	{why: "Helm's label is what the watch selects on", object: config, by: person, at: "/metadata/labels/app.kubernetes.io~1managed-by"},
	{why: "Helm's annotation says whose it is", object: config, by: person, at: "/metadata/annotations/meta.helm.sh~1release-name"},

	{why: "kubectl scale", object: deployment, by: "kubectl", subresource: []string{"scale"}, at: "/spec/replicas", value: `7`},
	{why: "an autoscaler", object: deployment, by: "kube-controller-manager", subresource: []string{"scale"}, at: "/spec/replicas", value: `7`, stays: true},
	{why: "replicas that the chart leaves out", object: strings.Replace(deployment, "replicas: 2", "", 1), by: "kubectl", subresource: []string{"scale"}, at: "/spec/replicas", value: `7`, stays: true},
	{why: "a program that does not use the scale subresource", object: deployment, by: program, at: "/spec/replicas", value: `7`},

	{why: "an injector fills an empty caBundle", object: webhooks, by: program, at: "/webhooks/0/clientConfig/caBundle", value: `"Y2E="`, stays: true},
	{why: "a script fills an empty caBundle", object: webhooks, by: "kubectl-patch", at: "/webhooks/0/clientConfig/caBundle", value: `"Y2E="`, stays: true},
	{why: "a script adds a caBundle", object: webhooks, by: "kubectl-patch", at: "/webhooks/1/clientConfig/caBundle", value: `"Y2E="`, stays: true},
	{why: "a newline stands for an empty caBundle", object: webhooks, by: "kubectl-patch", at: "/webhooks/2/clientConfig/caBundle", value: `"Y2E="`, stays: true},
	{why: "an injector would replace the chart's caBundle for ever", object: webhooks, by: program, at: "/webhooks/3/clientConfig/caBundle", value: `"Y2E="`, stays: true},
	{why: "a person replaces the chart's caBundle", object: webhooks, by: person, at: "/webhooks/3/clientConfig/caBundle", value: `"Y2E="`},
	{why: "a program fills an empty Secret key", object: secret, by: program, at: "/data/tls.crt", value: `"Y2E="`, stays: true},
	{why: "a person fills an empty key of stringData", object: secret, by: person, at: "/data/token", value: `"Y2E="`, stays: true},
	{why: "an added Secret key", object: secret, by: person, at: "/data/more", value: `"Y2E="`, stays: true},
	{why: "a changed key of stringData", object: secret, by: program, at: "/data/password", value: `"Y2E="`},
	{why: "a program fills an empty text", object: config, by: program, at: "/data/blank", value: `"x"`, stays: true},
	{why: "a person fills an empty text", object: config, by: person, at: "/data/blank", value: `"x"`},
	{why: "a program fills an empty object", object: deployment, by: program, at: sidecar + "/resources/limits", value: `{"cpu":"1"}`, stays: true},
	{why: "a person fills an empty object", object: deployment, by: person, at: sidecar + "/resources/limits", value: `{"cpu":"1"}`},
	{why: "a person fills an empty atomic map", object: deployment, by: person, at: pod + "/nodeSelector", value: `{"disk":"ssd"}`},
	{why: "a person fills a null", object: deployment, by: person, at: pod + "/affinity", value: `{"nodeAffinity":{}}`},
	{why: "role aggregation fills an empty list", object: aggregatedRole, by: program, at: "/rules", value: `[{"apiGroups":[""],"resources":["pods"],"verbs":["get"]}]`, stays: true},

	{why: "kubectl set env", object: deployment, by: "kubectl-set", at: container + "/env/2", value: `{"name":"B","value":"b"}`},
	{why: "a person adds a field", object: deployment, by: person, at: pod + "/hostPID", value: `true`},
	{why: "a person changes a default", object: deployment, by: person, at: "/spec/revisionHistoryLimit", value: `1`},
	{why: "a person adds a ConfigMap key", object: config, by: person, at: "/data/more", value: `"x"`},
	{why: "a program adds a ConfigMap key", object: config, by: program, at: "/data/more", value: `"x"`, stays: true},
	{why: "a program adds a field", object: deployment, by: program, at: pod + "/subdomain", value: `"x"`, stays: true},
	{why: "a program adds a variable", object: deployment, by: program, at: container + "/env/2", value: `{"name":"B","value":"b"}`},
	{why: "a program adds a variable to an empty list", object: deployment, by: program, at: sidecar + "/env", value: `[{"name":"B","value":"b"}]`},
	{why: "a program adds the first port", object: deployment, by: program, at: sidecar + "/ports", value: `[{"containerPort":81,"protocol":"TCP"}]`},
	{why: "a program adds a container", object: deployment, by: program, at: pod + "/containers/2", value: `{"name":"more","image":"more"}`},
	{why: "an operator adds to a list of its own kind", object: gadget, by: program, at: "/spec/peers", value: `[{"name":"a"}]`, stays: true},
	{why: "an edited port is another entry with the same name", object: service, by: person, at: "/spec/ports/0/port", value: `81`},
	{why: "a program edits a port", object: service, by: program, at: "/spec/ports/0/port", value: `81`},
	{why: "a person exposes a Service", object: service, by: person, at: "/spec/type", value: `"NodePort"`},
	{why: "a program's addition would make the repair invalid", object: deployment, by: program, at: container + "/env/0", value: `{"name":"A","valueFrom":{"secretKeyRef":{"key":"a","name":"a"}}}`, unnamed: true},
	{why: "an added label", object: deployment, by: person, at: "/metadata/labels/team", value: `"a"`, stays: true},
	{why: "an added annotation", object: config, by: person, at: "/metadata/annotations/note", value: `"a"`, stays: true},
	{why: "kubectl rollout restart", object: deployment, by: "kubectl-rollout", at: "/spec/template/metadata/annotations", value: `{"restartedAt":"now"}`, stays: true},
	{why: "status is not the chart's", object: deployment, by: person, subresource: []string{"status"}, at: "/status/replicas", value: `1`, stays: true},

	{why: "an ignored path", object: deployment, by: person, at: "/spec/replicas", value: `7`, ignore: ignoring("/spec/replicas"), stays: true},
	{why: "an ignored path with a wildcard", object: deployment, by: person, at: sidecar + "/image", value: `"x"`, ignore: ignoring(pod + "/containers/*/image"), stays: true},
	{why: "an ignored key with a slash", object: config, by: person, at: "/metadata/labels/app.kubernetes.io~1managed-by", value: `"me"`, ignore: ignoring("/metadata/labels/app.kubernetes.io~1managed-by"), stays: true},
	{why: "an addition below an ignored path", object: config, by: person, at: "/data/more", value: `"x"`, ignore: ignoring("/data"), stays: true},
	{why: "a removal at an ignored path", object: config, by: person, at: "/data/key", ignore: ignoring("/data/key"), stays: true, upgradeRestores: true},
	{why: "beside an ignored path", object: config, by: person, at: "/data/key", value: `"x"`, ignore: ignoring("/data/blank")},
	{why: "an ignored path inside an atomic list", object: role, by: person, at: "/rules/0/verbs", value: `["list"]`, ignore: ignoring("/rules/0/verbs"), stays: true},
	{why: "an ignored removal inside an atomic list", object: role, by: person, at: "/rules/0/resourceNames", ignore: ignoring("/rules/*/resourceNames"), stays: true, upgradeRestores: true},
	{why: "a wildcard covers new entries of an atomic list", object: deployment, by: person, at: container + "/args/2", value: `"--c"`, ignore: ignoring(container + "/args/*"), stays: true},
	{why: "beside an ignored path inside an atomic list", object: role, by: person, at: "/rules/1/verbs", value: `["list"]`, ignore: ignoring("/rules/0/verbs")},
	{why: "an ignored object", object: config, by: person, at: "/data/key", value: `"x"`, ignore: []install.IgnoreRule{{Kind: "ConfigMap", Name: "app"}}, stays: true},
	{why: "a rule for another object", object: config, by: person, at: "/data/key", value: `"x"`, ignore: []install.IgnoreRule{{Kind: "Secret"}, {Name: "other"}}},
}

func (e edit) chart() files {
	chart := files{"templates/object.yaml": e.object}
	if e.object == gadget {
		chart["crds/gadget.yaml"] = gadgetCRD
	}
	return chart
}

// perform installs the object and edits it. It returns the value that should be there in the end.
func (e edit) perform(f *fixture, stays bool) (Object, string) {
	f.t.Helper()
	f.slot.Settings.Ignore = e.ignore
	f.deploy(e.chart())
	object := f.stored()[0]
	before := valueAt(f.t, f.wantInOrder(object).Object, e.at)
	f.set(object.ID(), e.by, e.at, e.value, e.subresource...)
	after := valueAt(f.t, f.inspect(object).Object, e.at)
	if after == before {
		f.t.Fatalf("the edit left %s at %s", e.at, cmp.Or(before, "nothing"))
	}
	if stays {
		return object, after
	}
	return object, before
}

func TestRepairAfterAnEdit(t *testing.T) {
	for _, e := range edits {
		t.Run(e.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			object, want := e.perform(f, e.stays)
			finding := f.inspect(object)
			if finding.Drifted() == e.stays {
				t.Errorf("drifted: %t, at %v", finding.Drifted(), finding.Changed)
			}
			if !e.stays && e.value != "" && !e.unnamed && !slices.Contains(finding.Managers, e.by) {
				t.Errorf("the finding names %v, want %s", finding.Managers, e.by)
			}
			// What stays must also outlast the repair of something else.
			_, err := f.Repair(t.Context(), f.slot, object)
			must(t, err)
			if got := valueAt(t, f.wantInOrder(object).Object, e.at); got != want {
				t.Errorf("%s is %s, want %s", e.at, got, want)
			}
			f.wantHistory("1 deployed")
		})
	}
}

func TestUpgradeAfterAnEdit(t *testing.T) {
	for _, e := range edits {
		t.Run(e.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			object, want := e.perform(f, e.stays && !e.upgradeRestores)
			// The second shows that the first has not taken over what it left alone.
			for range 2 {
				f.deploy(e.chart())
				if got := valueAt(t, f.wantInOrder(object).Object, e.at); got != want {
					t.Fatalf("%s is %s, want %s", e.at, got, want)
				}
			}
		})
	}
}

func TestUpgradeSetsAnIgnoredFieldThatNobodyChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.slot.Settings.Ignore = ignoring("/data")
	f.deploy(files{"templates/object.yaml": config})
	f.deploy(files{"templates/object.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {key: other, added: one}}`})
	if got, want := valueAt(t, f.live(config), "/data"), `{"added":"one","key":"other"}`; got != want {
		t.Errorf("data is %s, want %s", got, want)
	}
}

func TestRepairAfterADeletion(t *testing.T) {
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: app}, spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}`
	for _, row := range []struct {
		why, object string
		ignore      []install.IgnoreRule
		returns     bool
	}{
		{why: "an object", object: config, returns: true},
		{why: "one with an ignored path", object: config, ignore: ignoring("/data"), returns: true},
		{why: "an ignored object", object: config, ignore: []install.IgnoreRule{{Kind: "ConfigMap"}}},
		{why: "a Job that does not expire", object: job + `}}`, returns: true},
		{why: "an expired Job would run for ever", object: job + `, ttlSecondsAfterFinished: 0}}`},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.slot.Settings.Ignore = row.ignore
			f.deploy(files{"templates/object.yaml": row.object})
			f.deleteByHand(row.object)
			object := f.stored()[0]
			if finding := f.inspect(object); finding.Drifted() != row.returns {
				t.Fatalf("drifted: %t, want %t", finding.Drifted(), row.returns)
			}
			if row.returns {
				_, err := f.Repair(t.Context(), f.slot, object)
				must(t, err)
				if owner := OfObject(f.wantInOrder(object).Object); owner != f.slot.Release {
					t.Errorf("the new object belongs to %q", owner)
				}
			}
		})
	}
}

func TestRepairLeavesWhatAnotherReleaseTookOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.deploy(files{"templates/object.yaml": config})
	object := f.stored()[0]
	f.set(object.ID(), person, "/metadata/annotations/meta.helm.sh~1release-name", `"other"`)
	writes := f.writesDuring(func() {
		_, inspectErr := f.Inspect(t.Context(), f.slot, object)
		_, repairErr := f.Repair(t.Context(), f.slot, object)
		if CauseOf(inspectErr) != Conflict || CauseOf(repairErr) != Conflict {
			t.Errorf("want conflicts, got %v and %v", inspectErr, repairErr)
		}
	})
	if len(writes) > 0 {
		t.Errorf("it wrote %v", writes)
	}
}

func (f *fixture) stored() []Object {
	f.t.Helper()
	stored, err := f.Stored(f.t.Context(), f.slot.Release, *f.history().Last())
	must(f.t, err)
	return stored.Objects
}

func (f *fixture) inspect(object Object) Finding {
	f.t.Helper()
	finding, err := f.Inspect(f.t.Context(), f.slot, object)
	must(f.t, err)
	return finding
}

func (f *fixture) wantInOrder(object Object) Finding {
	f.t.Helper()
	finding := f.inspect(object)
	if finding.Drifted() {
		f.t.Fatalf("%s has drifted at %v; deleted: %t", finding.ID, finding.Changed, finding.Deleted)
	}
	return finding
}

func TestUpgradeSetsAProgramsFieldOnlyIfTheChartChangesIt(t *testing.T) {
	scaled := edit{object: deployment, subresource: []string{"scale"}, at: "/spec/replicas", value: `7`}
	injected := edit{object: webhooks, at: "/webhooks/3/clientConfig/caBundle", value: `"Y2E="`}
	for _, row := range []struct {
		why            string
		edit           edit
		from, to, want string
	}{
		{"other replicas", scaled, "replicas: 2", "replicas: 3", `3`},
		{"zero is not empty", scaled, "replicas: 2", "replicas: 0", `0`},
		{"another field", scaled, "app:1", "app:2", `7`},
		{"another caBundle", injected, "b3du", "bmV3", `"bmV3"`},
		{"an emptied caBundle", injected, "b3du", `""`, `"Y2E="`},
		{"a placeholder for a caBundle", injected, "b3du", "Cg==", `"Y2E="`},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			f, e := newFixture(t), row.edit
			e.by = program
			e.perform(f, true)
			f.deploy(files{"templates/object.yaml": strings.Replace(e.object, row.from, row.to, 1)})
			if got := valueAt(t, f.wantInOrder(f.stored()[0]).Object, e.at); got != row.want {
				t.Errorf("%s is %s, want %s", e.at, got, row.want)
			}
		})
	}
}
