package installer

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/demand"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/platform"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// These tests have a platform but no hub, so every write is the installer's.
var (
	set *clusters.Set
	p   *platform.Platform
)

func TestMain(m *testing.M) {
	options := sandboxtest.Options{SkipOnboarding: true, SkipControllers: true, Audit: true}
	os.Exit(sandboxtest.Main(m, options, &set, func(ctx context.Context, s *clusters.Set) (err error) {
		if p, err = platform.Connect(&kubeconfigfile.Context{Config: s.Platform.Config()}, time.Minute, io.Discard); err != nil {
			return err
		}
		if err := p.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: common.HubNamespace}}); err != nil {
			return err
		}
		return crds.Platform.Apply(ctx, p, nil)
	}))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func local(name string, set ...string) Options {
	return Options{Name: name, Chart: ChartOptions{Location: hello}, Set: set}
}

func prepare(t *testing.T, o Options) (*Change, error) {
	t.Helper()
	in, err := New(o, nil)
	check(t, err)
	return in.Prepare(t.Context(), p)
}

// run installs, and returns the objects and the resources that it wrote.
func run(t *testing.T, o Options) (pair, []string) {
	t.Helper()
	before, err := set.Platform.Writes(t.Context())
	check(t, err)
	change, err := prepare(t, o)
	check(t, err)
	_, err = change.Write(t.Context())
	check(t, err)
	after, err := set.Platform.Writes(t.Context())
	check(t, err)
	var written []string
	for _, w := range after[len(before):] {
		if !w.DryRun {
			written = append(written, w.Resource)
		}
	}
	objects, err := findPair(t.Context(), p, o.Name)
	check(t, err)
	return objects, written
}

func edit(t *testing.T, object client.Object, patch string) {
	t.Helper()
	check(t, p.Patch(t.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch)), client.FieldOwner("someone-else")))
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestTheSameCommandWritesNothing(t *testing.T) {
	o := local("twice", "message=<a&b>", "resources.limits=null", "resources.big=9007199254740993")
	_, written := run(t, o)
	expect(t, "the first writes", written, []string{"secrets", "controllerdeployments", "controllerregistrations"})
	_, written = run(t, o)
	expect(t, "the second writes", written, nil)
}

func TestValuesAreStoredExactly(t *testing.T) {
	for _, step := range [][2]string{
		{"resources.limits.cpu=1", `{"resources":{"limits":{"cpu":1}}}`},
		{"resources.limits=null", `{"resources":{"limits":null}}`},
		{"resources.list={a,b}", `{"resources":{"list":["a","b"]}}`},
		{"resources=null", `{"resources":null}`},
		{"replicas=2", `{"replicas":2}`},
	} {
		got, _ := run(t, local("exact", step[0]))
		expect(t, step[0], string(got.deployment.Spec.Helm.Values.Raw), step[1])
	}
	if got, _ := run(t, local("exact")); !sameJSON(got.deployment.Spec.Helm.Values, nil) {
		t.Errorf("without values, %s is left", got.deployment.Spec.Helm.Values.Raw)
	}
}

func TestOnlyFieldsWithoutFlagsSurvive(t *testing.T) {
	o := local("shared", "replicas=2")
	o.ReleaseNamespace, o.ReleaseName = "apps", "web"
	first, _ := run(t, o)
	edit(t, first.deployment, `{"spec":{"helm":{"chart":{"url":"oci://host/a"},"values":{"message":"theirs"},"ignore":[{"kind":"Service"}]}}}`)
	edit(t, first.registration, `{"spec":{"deployment":{"trust":["Tenant"],"shootSelector":{"matchLabels":{"a":"b"}}}}}`)

	got, _ := run(t, local("shared", "replicas=3"))
	helm, wants := got.deployment.Spec.Helm, got.registration.Spec.Deployment
	expect(t, "url and values", []string{helm.Chart.URL, string(helm.Values.Raw)}, []string{"", `{"replicas":3}`})
	expect(t, "the release", demand.ReleaseOf("shared", got.deployment.Spec.Helm.HelmSettings), install.Release{Namespace: "apps", Name: "web"})
	expect(t, "ignore", helm.Ignore, []install.IgnoreRule{{Kind: "Service"}})
	expect(t, "trust", wants.Trust, []fleet.Trust{fleet.TrustTenant})
	expect(t, "the selector", wants.ShootSelector, &metav1.LabelSelector{})
}

func TestTheOldSelectionIsHeld(t *testing.T) {
	step := func(message, selector string) Options {
		o := local("held", "message="+message)
		o.Selector = &selector
		return o
	}
	withoutChart := func(written []string) []string {
		return slices.DeleteFunc(written, func(resource string) bool { return resource == "secrets" })
	}
	run(t, step("one", "env=prod"))
	got, written := run(t, step("two", "env=dev"))
	expect(t, "the writes", withoutChart(written), []string{"controllerregistrations", "controllerdeployments", "controllerregistrations"})
	expect(t, "the annotations", got.registration.Annotations, nil)

	// A run that dies while it holds is finished by the next.
	change, err := prepare(t, step("three", "env=test"))
	check(t, err)
	check(t, change.hold(t.Context()))
	held, err := findPair(t.Context(), p, "held")
	check(t, err)
	expect(t, "the held selector", held.registration.Spec, got.registration.Spec)
	expect(t, "the hold", common.HasFlag(held.registration, common.AnnotationPaused), true)
	got, _ = run(t, step("three", "env=test"))
	expect(t, "the annotations after a second run", got.registration.Annotations, nil)

	edit(t, got.registration, `{"metadata":{"annotations":{"trellis.dev/paused":"true"}}}`)
	got, _ = run(t, step("four", "env=prod"))
	expect(t, "the user's pause", got.registration.Annotations, map[string]string{common.AnnotationPaused: "true"})
}

func TestPrepareRefuses(t *testing.T) {
	bad := Options{Name: "refused", Chart: ChartOptions{Location: "oci://host/a", Secret: "Not A Name"}}
	if _, err := prepare(t, bad); err == nil || !strings.Contains(err.Error(), "secretRef.name") {
		t.Errorf("with a field that the server refuses: %v", err)
	}

	objects, _ := run(t, local("leaving"))
	edit(t, objects.registration, `{"metadata":{"finalizers":["example.org/hold"]}}`)
	check(t, p.Delete(t.Context(), objects.registration))
	if _, err := prepare(t, local("leaving")); err == nil || !strings.Contains(err.Error(), "being uninstalled") {
		t.Errorf("during a deletion: %v", err)
	}
}

func TestRemovalKeepsASharedDeployment(t *testing.T) {
	uninstall := func(name string) pair {
		removal, err := PrepareRemoval(t.Context(), p, name)
		check(t, err)
		check(t, removal.Delete(t.Context()))
		left, err := findPair(t.Context(), p, name)
		check(t, err)
		return left
	}
	run(t, local("lender"))
	borrower, _ := run(t, local("borrower"))
	edit(t, borrower.registration, `{"spec":{"deployment":{"deploymentRef":{"name":"lender"}}}}`)

	if left := uninstall("lender"); left.registration != nil || left.deployment == nil {
		t.Errorf("of the lender, %+v is left", left)
	}
	if left := uninstall("borrower"); left != (pair{}) {
		t.Errorf("of the borrower, %+v is left", left)
	}
	if left := uninstall("lender"); left != (pair{}) {
		t.Errorf("of the unused deployment, %+v is left", left)
	}
}

func TestPlaceholdersThatCannotResolveAreRefused(t *testing.T) {
	const token = "message=${resources.api.token}"
	for value, want := range map[string]string{"message=${shoot.lables.x}": `no field "lables"`, token: `no entry "api"`} {
		if _, err := prepare(t, local("unresolved", value)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q in it", value, err, want)
		}
	}
	objects, _ := run(t, local("unresolved"))
	edit(t, objects.deployment, `{"spec":{"resources":[{"name":"api","resourceRef":{"kind":"Secret","name":"api"}}]}}`)
	_, err := prepare(t, local("unresolved", token))
	check(t, err)
}

func TestPaceFlagsOwnOnlyTheirFields(t *testing.T) {
	paced := local("paced")
	paced.MaxUnavailable, paced.ProgressDeadline = new("100%"), new(90*time.Second)
	got, _ := run(t, paced)
	expect(t, "the policy", got.registration.Spec.Rollout, &install.RolloutPolicy{MaxUnavailable: new(intstr.FromString("100%")), ProgressDeadline: &metav1.Duration{Duration: 90 * time.Second}})
	_, written := run(t, paced)
	expect(t, "the second writes", written, nil)

	// The new values must not go out all at once, as the old policy says.
	got, written = run(t, local("paced", "message=two"))
	expect(t, "the writes", written[len(written)-3:], []string{"controllerregistrations", "controllerdeployments", "controllerregistrations"})
	expect(t, "the policy without flags", got.registration.Spec.Rollout, nil)

	got, _ = run(t, paced)
	edit(t, got.registration, `{"spec":{"rollout":{"waves":[{"name":"a"}],"toleratedFailures":2},"removal":{"budgetPerHour":3}}}`)
	got, _ = run(t, local("paced"))
	expect(t, "what others set", got.registration.Spec.Rollout, &install.RolloutPolicy{Waves: []install.Wave{{Name: "a"}}, ToleratedFailures: 2})
	expect(t, "the budget", got.registration.Spec.Removal.BudgetPerHour, 3)
}

func TestRemovalApprovesOnlyWhatItShowed(t *testing.T) {
	objects, _ := run(t, local("guarded"))
	edit(t, objects.registration, `{"metadata":{"finalizers":["example.org/hold"]}}`)
	join := func(shoot string) {
		check(t, p.Create(t.Context(), &install.ControllerInstallation{
			ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: shoot, Labels: map[string]string{install.LabelSource: "guarded"}},
			Spec: install.ControllerInstallationSpec{
				ShootRef: common.Reference{Name: shoot}, Release: install.Release{Namespace: "a", Name: "a"},
				Source:  install.Source{Kind: install.KindControllerRegistration, Name: "guarded"},
				Reasons: []install.Reason{{Cause: install.CauseAlways}}, Removal: &install.Removal{Since: metav1.NowMicro(), Token: shoot},
			},
		}))
	}
	look := func() (removal *Removal, approvals []string) {
		removal, err := PrepareRemoval(t.Context(), p, "guarded")
		check(t, err)
		for _, i := range removal.shown {
			approvals = append(approvals, i.Annotations[install.AnnotationApproveRemoval])
		}
		return removal, approvals
	}
	join("early")
	first, _ := look()
	join("late")
	check(t, first.Delete(t.Context()))

	second, approvals := look()
	expect(t, "the approvals", approvals, []string{install.ApproveDeletion, ""})
	expect(t, "no need to ask again", second.Approved(), false)
	check(t, p.Status().Patch(t.Context(), objects.registration, client.RawPatch(types.MergePatchType, []byte(`{"status":{"removals":{"count":1,"token":"t"}}}`))))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if err := first.Wait(ctx, display.NewProgress(io.Discard)); err == nil || !strings.Contains(err.Error(), "did not show, on trellis-system/late") {
		t.Errorf("waiting with another release held: %v", err)
	}

	check(t, second.Delete(t.Context()))
	third, approvals := look()
	expect(t, "the approvals after a second run", approvals, []string{install.ApproveDeletion, install.ApproveDeletion})
	expect(t, "no need to ask a third time", third.Approved(), true)
}

func TestOrphaningSetsThePolicyAndApprovesNothing(t *testing.T) {
	objects, _ := run(t, local("freed"))
	edit(t, objects.registration, `{"metadata":{"finalizers":["example.org/hold"]}}`)
	installation := &install.ControllerInstallation{
		ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: "freed", Labels: map[string]string{install.LabelSource: "freed"}},
		Spec: install.ControllerInstallationSpec{
			ShootRef: common.Reference{Name: "one"}, Release: install.Release{Namespace: "a", Name: "a"},
			Source: install.Source{Kind: install.KindControllerRegistration, Name: "freed"}, Reasons: []install.Reason{{Cause: install.CauseAlways}},
		},
	}
	check(t, p.Create(t.Context(), installation))

	removal, err := PrepareOrphaning(t.Context(), p, "freed")
	check(t, err)
	expect(t, "the shoots", removal.Shoots, []string{"trellis-system/one"})
	check(t, removal.Delete(t.Context()))

	left, err := findPair(t.Context(), p, "freed")
	check(t, err)
	expect(t, "the policy", left.registration.Spec.Removal.Policy, install.RemovalOrphan)
	expect(t, "being deleted", left.registration.DeletionTimestamp != nil, true)
	check(t, p.Get(t.Context(), client.ObjectKeyFromObject(installation), installation))
	expect(t, "the approvals", installation.Annotations, nil)
}
