package release

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	releasev1 "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const namespace = `{apiVersion: v1, kind: Namespace, metadata: {name: NAME}}`

func TestCausesOfFailure(t *testing.T) {
	for _, row := range []struct {
		why, template string
		cause         Cause
		wrote         bool
		names         string
	}{
		{"a template fails", `{{ fail "no luck" }}`, RenderFailed, false, "no luck"},
		{"an object has no name", `{apiVersion: v1, kind: ConfigMap}`, RenderFailed, false, "app/templates/object.yaml"},
		{"the shoot lacks a kind", `{apiVersion: none.example.org/v1, kind: None, metadata: {name: a}}`, MissingKind, false, "None"},
		{"a hook's kind is looked up only when it runs", `{apiVersion: none.example.org/v1, kind: None, metadata: {name: a, annotations: {helm.sh/hook: pre-install}}}`, MissingKind, true, "None"},
		{"the server refuses a value", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {"not a key": x}}`, ApplyFailed, true, "not a key"},
		{"the server answers an unknown field with 500, and is not down", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, datum: {}}`, ApplyFailed, true, "datum"},
		{"and so it does a wrong type", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {port: 80}}`, ApplyFailed, true, "port"},
		{"a hook does not finish", hookJob("pre-install"), HookFailed, true, "Job"},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.slot.Settings.HookTimeout = &metav1.Duration{Duration: time.Second}
			var err error
			writes := f.writesDuring(func() { err = f.wantFailure(files{"templates/object.yaml": row.template}, row.cause) })
			if !strings.Contains(err.Error(), row.names) {
				t.Errorf("%q does not name %q", err, row.names)
			}
			if Wrote(err) != row.wrote || len(writes) > 0 != row.wrote {
				t.Errorf("Wrote is %t after the writes %v, want %t", Wrote(err), writes, row.wrote)
			}
		})
	}
}

func TestAWebhookThatIsDownIsAnInterruption(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	// The API server does not trust its certificate.
	webhook := httptest.NewUnstartedServer(http.NotFoundHandler())
	webhook.Config.ErrorLog = log.New(io.Discard, "", 0)
	webhook.StartTLS()
	defer webhook.Close()
	f.createByHand(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: NAME}
webhooks:
- name: down.example.org
  sideEffects: None
  admissionReviewVersions: [v1]
  clientConfig: {url: "` + webhook.URL + `"}
  namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: NAME}}
  rules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: ["*"]}]`)
	var err error
	sandboxtest.Eventually(t, func() error {
		if err = f.try(files{"templates/object.yaml": config}); err == nil {
			return errors.New("the webhook is not in force yet")
		}
		return nil
	})
	if CauseOf(err) != Interrupted || !strings.Contains(err.Error(), "down.example.org") {
		t.Errorf("got %s: %v", CauseOf(err), err)
	}
}

func TestTooLargeARecordIsRefusedBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	small := files{"templates/object.yaml": config}
	large := files{"templates/object.yaml": config, "crds/gadget.yaml": gadgetCRD, "noise": noise(1 << 20)}
	refuse := func() {
		t.Helper()
		if writes := f.writesDuring(func() { _ = f.wantFailure(large, RecordTooLarge) }); len(writes) > 0 {
			t.Fatalf("it wrote %v", writes)
		}
	}
	refuse()
	// With a full history, Helm would first delete the oldest record.
	for range maxHistory {
		f.deploy(small)
	}
	refuse()
}

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

func TestHistoryIsBoundedAndKeepsWhatRuns(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.deploy(files{"templates/object.yaml": config})
	want := "1 deployed"
	for version := 2; version <= maxHistory+2; version++ {
		_ = f.wantFailure(files{"templates/hook.yaml": refusedHook("pre-upgrade")}, ApplyFailed)
		if version > 3 {
			want += fmt.Sprintf(", %d failed", version)
		}
	}
	f.wantHistory(want)
}

func TestUpgradeRemovesWhatAnyAttemptLeft(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const kept = `{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, annotations: {helm.sh/resource-policy: keep}}}`
	f.deploy(files{"templates/old.yaml": configMap("old"), "templates/kept.yaml": kept})
	_ = f.wantFailure(files{"templates/tried.yaml": configMap("tried"), "templates/hook.yaml": refusedHook("post-upgrade")}, ApplyFailed)
	f.wantExists(configMap("tried"), true)
	f.deploy(files{"templates/new.yaml": configMap("new")})
	for manifest, exists := range map[string]bool{configMap("old"): false, configMap("tried"): false, configMap("new"): true, kept: true} {
		f.wantExists(manifest, exists)
	}
}

func TestEveryTryIsAnInstallUntilOneSucceeds(t *testing.T) {
	const mode = `{apiVersion: v1, kind: ConfigMap, metadata: {name: mode}, data: {install: "{{ .Release.IsInstall }}"}}`
	for why, prepare := range map[string]func(*fixture){
		"of a new release": func(*fixture) {},
		"after helm uninstall --keep-history": func(f *fixture) {
			f.deploy(files{"templates/mode.yaml": mode})
			f.setStatus(1, common.StatusUninstalled)
		},
	} {
		t.Run(why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			prepare(f)
			_ = f.wantFailure(files{"templates/hook.yaml": refusedHook("pre-install")}, ApplyFailed)
			f.deploy(files{"templates/mode.yaml": mode})
			if got := valueAt(t, f.live(configMap("mode")), "/data/install"); got != `"true"` {
				t.Errorf("IsInstall is %s", got)
			}
		})
	}
}

// setStatus rewrites a record through Helm's own driver.
func (f *fixture) setStatus(version int, status common.Status) {
	f.t.Helper()
	records := storage.Init(driver.NewSecrets(f.core.Secrets(f.slot.Release.Namespace)))
	found, err := records.Get(f.slot.Release.Name, version)
	must(f.t, err)
	release, _ := found.(*releasev1.Release)
	release.Info.Status = status
	must(f.t, records.Update(release))
}

func TestDeployFinishesWhatWasCutOff(t *testing.T) {
	t.Run("in a hook", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		ended := make(chan error, 1)
		content := f.content(files{"templates/object.yaml": config, "templates/hook.yaml": hookJob("post-install")}, nil)
		go func() {
			_, err := f.Deploy(ctx, f.slot, History{}, content)
			ended <- err
		}()
		sandboxtest.Eventually(t, func() error {
			if f.live(hookJob("post-install")) == nil {
				return errors.New("the hook has not started")
			}
			return nil
		})
		// The engine has one slot, which a wait for a hook must not hold.
		neighbour := newFixture(t)
		neighbour.Shoot = f.Shoot
		neighbour.deploy(files{"templates/object.yaml": config})

		cancel()
		if err := <-ended; err == nil || CauseOf(err) != Interrupted {
			t.Fatalf("got %v, want an interruption", err)
		}
		f.wantHistory("1 pending-install")
		uid := f.live(config).GetUID()
		f.deploy(files{"templates/object.yaml": config})
		f.wantHistory("1 failed, 2 deployed")
		if f.live(config).GetUID() != uid {
			t.Error("the object was made again")
		}
	})
	t.Run("between an upgrade's last two writes, when no record is deployed", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		chart := files{"templates/object.yaml": config}
		f.deploy(chart)
		f.deploy(chart)
		f.setStatus(2, common.StatusPendingUpgrade)
		f.deploy(chart)
		f.wantHistory("1 superseded, 2 superseded, 3 deployed")
	})
}

func TestAChartMayHoldItsOwnNamespace(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	_ = f.wantFailure(files{"templates/namespace.yaml": namespace, "templates/hook.yaml": refusedHook("pre-install")}, ApplyFailed)
	f.deploy(files{"templates/namespace.yaml": namespace})
	f.wantHistory("1 failed, 2 deployed")
}

func TestTheLastOfTwoEqualNamesCounts(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.deploy(files{"templates/a.yaml": config, "templates/b.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {last: one}}`})
	for _, object := range f.stored() {
		if got := valueAt(t, f.wantInOrder(object).Object, "/data"); got != `{"last":"one"}` {
			t.Errorf("data is %s", got)
		}
	}
}

func TestForeignObjectsAreLeftAlone(t *testing.T) {
	const ofAnother = `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, annotations: {meta.helm.sh/release-name: other, meta.helm.sh/release-namespace: other}}}`
	const hook = `{apiVersion: v1, kind: ConfigMap, metadata: {name: app, annotations: {helm.sh/hook: pre-install}}, data: {from: hook}}`
	failInstall := func(f *fixture) {
		_ = f.wantFailure(files{"templates/object.yaml": config, "templates/hook.yaml": refusedHook("pre-install")}, ApplyFailed)
	}
	failUpgrade := func(f *fixture) {
		f.deploy(files{"templates/other.yaml": configMap("other")})
		_ = f.wantFailure(files{"templates/object.yaml": config, "templates/hook.yaml": refusedHook("pre-upgrade")}, ApplyFailed)
	}
	for _, row := range []struct {
		why             string
		prepare         func(*fixture)
		foreign, wanted string
	}{
		{"one made by hand", func(f *fixture) { f.createByHand(namespace) }, config, config},
		{"one of another release", func(f *fixture) { f.createByHand(namespace) }, ofAnother, config},
		{"one that a hook would overwrite", func(f *fixture) { f.createByHand(namespace) }, ofAnother, hook},
		{"one that an upgrade adds", func(f *fixture) { f.deploy(files{"templates/other.yaml": configMap("other")}) }, config, config},
		{"one that a failed install names but never made", failInstall, config, config},
		{"one that a failed upgrade names but never made", failUpgrade, config, config},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			row.prepare(f)
			foreign := f.createByHand(row.foreign)
			if err := f.wantFailure(files{"templates/object.yaml": row.wanted}, Conflict); !strings.Contains(err.Error(), "/app") {
				t.Errorf("%q does not name the object", err)
			}
			must(t, f.uninstall())
			f.wantHistory("")
			if live := f.live(config); live == nil || live.GetResourceVersion() != foreign.GetResourceVersion() {
				t.Errorf("the foreign object is now %v", live)
			}
		})
	}
}

func TestUninstallFinishesAfterAFailure(t *testing.T) {
	t.Run("of a pre-delete hook, with what the last good release had", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		f.deploy(files{"templates/old.yaml": configMap("old")})
		_ = f.wantFailure(files{"templates/hook.yaml": refusedHook("pre-upgrade")}, ApplyFailed)
		f.setStatus(2, common.StatusUninstalling)
		must(t, f.uninstall())
		f.wantExists(configMap("old"), false)
		f.wantHistory("")
	})
	t.Run("of a post-delete hook, which is reported once", func(t *testing.T) {
		t.Parallel()
		f := newFixture(t)
		f.deploy(files{"templates/old.yaml": configMap("old")})
		_ = f.wantFailure(files{"templates/hook.yaml": refusedHook(`"pre-upgrade,post-delete"`)}, ApplyFailed)
		if err := f.uninstall(); err == nil {
			t.Error("the hook's failure was not reported")
		}
		must(t, f.uninstall())
		f.wantExists(configMap("old"), false)
		f.wantHistory("")
	})
}

func TestCRDPolicy(t *testing.T) {
	for _, row := range []struct {
		why, path string
		policy    install.CRDPolicy
		stays     bool
	}{
		{"the default keeps a templated CRD", "templates/crd.yaml", "", true},
		{"DeleteTemplated is as Helm", "templates/crd.yaml", install.CRDsDeleteTemplated, false},
		{"not even Helm deletes from crds", "crds/crd.yaml", install.CRDsDeleteTemplated, true},
	} {
		t.Run(row.why, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.slot.Settings.CRDPolicy = row.policy
			f.deploy(files{row.path: gadgetCRD, "templates/gadget.yaml": gadget})
			must(t, f.uninstall())
			live := f.live(gadgetCRD)
			if stays := live != nil && live.GetDeletionTimestamp() == nil; stays != row.stays {
				t.Errorf("the CRD stays: %t", stays)
			}
		})
	}
}

func TestABundledCRDStaysWithTheReleaseThatHasIt(t *testing.T) {
	t.Parallel()
	owner, user := newFixture(t), newFixture(t)
	owner.deploy(files{"templates/crd.yaml": gadgetCRD})
	before := owner.live(gadgetCRD)
	bundled := strings.NewReplacer("NAME", owner.slot.Release.Name, "size:", "older:").Replace(gadgetCRD)
	user.deploy(files{"crds/crd.yaml": bundled, "templates/object.yaml": config})
	if after := owner.live(gadgetCRD); after.GetGeneration() != before.GetGeneration() || OfObject(after) != owner.slot.Release {
		t.Errorf("the CRD is now %v", after)
	}
}

func TestAReleaseIsIntactUntilAnAttemptPassesItsPreHooks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.deploy(files{"templates/object.yaml": config})
	for i, step := range []struct {
		phase  string
		intact bool
	}{{"pre-upgrade", true}, {"pre-upgrade", true}, {"post-upgrade", false}, {"pre-upgrade", false}} {
		_ = f.wantFailure(files{"templates/hook.yaml": refusedHook(step.phase)}, ApplyFailed)
		if record := f.history().Intact(); (record != nil) != step.intact || record != nil && record.Version != 1 {
			t.Fatalf("after attempt %d the intact record is %+v", i+1, record)
		}
	}
}

func TestTheHubMarksItsOwnUninstall(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.deploy(files{"templates/object.yaml": config, "templates/hook.yaml": refusedHook("pre-delete")})
	if err := f.uninstall(); err == nil {
		t.Fatal("the hook's failure was not reported")
	}
	f.wantHistory("1 uninstalling")
	if !f.history().Last().HubUninstalls {
		t.Error("the record is not marked")
	}
	f.deploy(files{"templates/object.yaml": config})
	f.setStatus(2, common.StatusUninstalling)
	if f.history().Last().HubUninstalls {
		t.Error("somebody's later uninstall counts as the hub's")
	}
}
