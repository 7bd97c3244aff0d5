package dashboard

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
	"github.com/trellis-hub/trellis/internal/view/state"
)

func TestPagesSay(t *testing.T) {
	s := start(t, Options{})
	for _, row := range []struct {
		why, path, id string
		texts         []string
	}{
		{"whether the fleet is well", "/", "summary", []string{"2 problems need attention", "Shoots ready 2 of 3", "Releases up to date 1 of 5", "To approve 2"}},
		{"the worst first", "/", "concerns", []string{"Failed dns on prod-2", shownHostile, "Unreachable prod-10", "Removal held dns", "Awaits approval web"}},
		{"states in words, with versions", "/", "matrix", []string{
			"dns 1.4.2 0/2", "web 2.0.0 1/3", "prod-2", "1.4.2 Failed 1.8.0 Behind env=prod", "prod-10 Unreachable not installed 1.8.0 Unknown", "dev-1", "1.4.2 Held 2.0.0 Ready",
		}},
		{"the verdict on the shoots with a label", "/?labels=env%3Ddev", "main", []string{"Nothing is broken", "Shoots ready 1 of 1", "1 shoot"}},
		{"that a name hides rows, and no problem", "/?name=DEV", "main", []string{"2 problems need attention", "Show all 1 shoot"}},
		{"what is wrong with a selector", "/?labels=env+in+(", "fleet", []string{"3 shoots", "These labels are ignored"}},
		{"that a selector is too long", "/?labels=" + strings.Repeat("a", 3000), "bad-labels", []string{"longer than 2048 characters"}},
		{"that nothing matches", "/?name=none&page=7", "no-match", []string{"No shoot matches"}},
		{"how far each install is", "/rollouts", "installs", []string{"web Awaits approval web 2.0.0 1/3", "dns Ready"}},
		{"the waves", "/rollouts/web", "waves", []string{
			"canary Passed env=dev soaks for 1m0s 1 of 1 done dev-1 2.0.0", "prod Awaits approval needs approval 0 of 2 done 1 away 1 yet to move prod-10", "prod-2 1.8.0",
		}},
		{"the history, latest first", "/rollouts/web", "history", []string{"2 Progressing web 2.0.0", "1 Rolled back web 1.9.0 web-bad known bad", "dev-1", shownHostile}},
		{"the command that a wave waits for", "/rollouts/web", "main", []string{"trellis rollout approve web --wave prod", "History"}},
		{"why an install is there", "/shoots/default/prod-2", "installs", []string{"dns Failed 1.4.2 dns/dns", "its policy is Always", shownHostile, "web Behind 1.8.0", "has not reached this shoot"}},
		{"what a shoot lacks", "/shoots/default/prod-10", "missing", []string{"Needed, but not installed dns"}},
		{"who has access, and until when", "/shoots/default/prod-2", "access", []string{"<i>pipeline</i> edit in shop 2099-01-02 03:04 UTC", "Granted ci"}},
		{"that nobody has", "/shoots/default/dev-1", "access", []string{"nobody"}},
		{"the events of a shoot's installs", "/shoots/default/prod-2", "events", []string{"dns Warning: DriftDetected", shownHostile}},
		{"its own", "/shoots/default/prod-2", "events", []string{"the shoot Warning: Connected it answers"}},
		{"what waits, and the command", "/approvals", "main", []string{
			"dns Removal", "uninstalls 1 release", "dev-1 dns/dns", shownHostile, "trellis rollout approve dns --removals", `approve-removal: "0123456789abcdef"`,
			"web Wave", "Wave prod brings web 2.0.0 to 2 shoots", "trellis rollout approve web --wave prod", `approve-waves: "web-2.0.0/prod"`,
		}},
	} {
		t.Run(row.why, func(t *testing.T) {
			s.await(t, row.path, http.StatusOK, row.id, row.texts...).lacks(t, "<img src=x", "<i>", "\u202e")
		})
	}
	s.get(t, "/shoots/default/prod-2").lacks(t, "another shoot answers")
	s.get(t, "/?labels=env%3Ddev").lacks(t, "prod-2")
}

func TestWhatDoesNotExistIsNamed(t *testing.T) {
	s := start(t, Options{})
	for path, says := range map[string]string{
		"/rollouts/%3Cb%3E": `no install called "<b>"`, "/shoots/other/dev-1": `no Shoot "dev-1" in namespace "other"`,
		"/shoots/a%2Fb/c": "no Shoot", "/nowhere": "no such page",
	} {
		s.await(t, path, http.StatusNotFound, "main", says)
	}
	for _, path := range []string{"/assets/", "/assets/none.js", "/assets/..%2Ftemplates%2Ffleet.html", "/assets/%2E%2E"} {
		if answer := s.get(t, path); answer.status == http.StatusOK {
			t.Errorf("%s is served: %s", path, answer.html)
		}
	}
}

func TestApprovalsOfServicesAndClasses(t *testing.T) {
	catalogue := &services.ProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: "default", Annotations: map[string]string{install.AnnotationApproveWaves: "old/x,new/first"}}}
	catalogue.Status.AwaitingApproval, catalogue.Status.OutdatedInstances = "new/rest", 4
	newClass := func(name, approved string) *fleet.ShootClass {
		class := &fleet.ShootClass{ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{fleet.AnnotationRollOut: approved}}}
		class.Spec.Source.Pool, class.Status.Blueprint = &fleet.Pool{}, &fleet.BlueprintStatus{Revision: "new", Outdated: 2}
		class.Spec.Source.Pool.ShootSelector.MatchLabels = map[string]string{"env": "pool"}
		class.Spec.Access.ClusterRoles = []string{"view"}
		return class
	}
	released := newShoot("used", "pool")
	released.Annotations = map[string]string{fleet.AnnotationReleased: "team-a/app"}
	add(t, catalogue, newClass("approved", "new"), newClass("metal", "old"), released)

	start(t, Options{}).await(t, "/approvals", http.StatusOK, "main",
		"yet to reach 4 shoots", "kubectl annotate --overwrite providerconfigs.services.trellis.dev default install.trellis.dev/approve-waves=new/first,new/rest",
		"to 2 clusters", "trellis blueprint rollout metal", "team-a/app", "trellis offer used -n default",
	).lacks(t, "rollout approved")
}

func TestAPageIsSentAgainOnlyAfterAChange(t *testing.T) {
	s, shoot := start(t, Options{}), newShoot("changing", "own")
	add(t, shoot)
	const path = "/?labels=env%3Down"
	var version string
	// A version also ends with the clock.
	sandboxtest.Eventually(t, func() error {
		version = s.await(t, path, http.StatusOK, "summary", "Shoots ready 1 of 1").header.Get("ETag")
		if again := s.with("If-None-Match", version).get(t, path); again.status != http.StatusNotModified || again.html != "" {
			return errors.New("an unchanged page is sent again")
		}
		return nil
	})
	before := s.source.changes.Load()
	setStatus(t, shoot, statusOf(state.Failed, "Unauthorized", "its token is gone"))
	s.with("If-None-Match", version).await(t, path, http.StatusOK, "concerns", "Failed changing its token is gone")
	sandboxtest.Eventually(t, func() error {
		if s.source.changes.Load() == before {
			return errors.New("the change was not counted, so only the clock brought it")
		}
		return nil
	})
}

// flakyPlatform keeps its cache, and loses its server on request.
type flakyPlatform struct {
	Platform
	isDown atomic.Bool
}

func (p *flakyPlatform) GetAPIReader() client.Reader { return p }

func (p *flakyPlatform) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if p.isDown.Load() {
		return errors.New("connection refused")
	}
	return p.Platform.GetAPIReader().Get(ctx, key, object, options...)
}

func (p *flakyPlatform) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if _, isEvents := list.(*corev1.EventList); isEvents && p.isDown.Load() {
		return errors.New("connection refused")
	}
	return p.Platform.GetAPIReader().List(ctx, list, options...)
}

func TestACutOffHubSaysSo(t *testing.T) {
	flaky := &flakyPlatform{Platform: platform}
	s := start(t, Options{Platform: flaky})
	s.get(t, "/").lacks(t, "cannot reach the platform")
	flaky.isDown.Store(true)
	s.await(t, "/shoots/default/prod-2", http.StatusOK, "main", "cannot reach the platform cluster", "dns Failed", "Recent events Not shown").lacks(t, "There are none")
}
