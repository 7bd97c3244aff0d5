package census

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-logr/logr/funcr"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/view/overview"
	"github.com/trellis-hub/trellis/internal/view/state"
)

var fleetSamples = samples{
	"trellis_leader":                             1,
	"trellis_shoots{kubeconfig,Ready}":           1,
	"trellis_shoots{spoke,Progressing}":          1,
	"trellis_shoots{clusterAPI,Failed}":          1,
	"trellis_shoots_not_ready{Unreachable}":      1,
	"trellis_shoots_not_ready{Other}":            1,
	"trellis_holds":                              1,
	"trellis_refused_holds":                      1,
	"trellis_pins":                               1,
	"trellis_installs{Failed}":                   2,
	"trellis_installs{Progressing}":              1,
	"trellis_installs_failed{FetchFailed}":       1,
	"trellis_installs_failed{RolledBack}":        1,
	"trellis_rollouts{Progressing}":              1,
	"trellis_rollouts{RolledBack}":               1,
	"trellis_rollouts_waiting{AwaitingApproval}": 1,
	"trellis_removals_waiting":                   1,
	"trellis_releases{Ready}":                    1,
	"trellis_releases{Pending}":                  1,
	"trellis_releases{Failed}":                   2,
	"trellis_releases{Held}":                     1,
	"trellis_releases_failed{Unhealthy}":         1,
	"trellis_releases_failed{Other}":             1,
	"trellis_releases_drifted{Held}":             1,
	"trellis_releases_drifted{ReportOnly}":       1,
	"trellis_access_requests{Token,Ready}":       1,
}

func TestCensus(t *testing.T) {
	config, c := startPlatform(t)
	empty := &Census{Cache: startCache(t, config, cache.Options{DefaultLabelSelector: labels.SelectorFromSet(labels.Set{"matches": "nothing"})})}
	createFleet(t, c)
	platform := startCache(t, config, cache.Options{})
	wantScrape := func(t *testing.T, got, want samples) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the scrape differs (-want +got):\n%s", diff)
		}
	}

	t.Run("a replica that does not lead, or no longer does, reports nothing of the fleet", func(t *testing.T) {
		wantScrape(t, scrape(t, leaders), samples{"trellis_leader": 0})
		lead(t, &Census{Cache: platform})()
		wantScrape(t, scrape(t, leaders), samples{"trellis_leader": 0})
	})
	t.Run("the leader counts the fleet", func(t *testing.T) {
		lead(t, &Census{Cache: platform})
		wantScrape(t, scrape(t, leaders).nonZero(), fleetSamples)
	})
	t.Run("it agrees with trellis status", func(t *testing.T) {
		status, err := overview.Read(t.Context(), c, "", labels.Everything())
		check(t, err)
		want, got := samples{}, samples{}
		for _, shoot := range status.Shoots {
			want["trellis_shoots "+string(shoot.State)]++
		}
		for _, entry := range status.Installs {
			want["trellis_installs "+string(entry.State)]++
			for _, release := range entry.Releases {
				want["trellis_releases "+string(release.State)]++
			}
		}
		for _, service := range status.Services {
			want["trellis_releases "+string(service.State)]++
		}
		lead(t, &Census{Cache: platform})
		for series, value := range scrape(t, leaders).nonZero() {
			words := strings.FieldsFunc(series, func(r rune) bool { return strings.ContainsRune("{,}", r) })
			if slices.Contains([]string{"trellis_shoots", "trellis_installs", "trellis_releases"}, words[0]) {
				got[words[0]+" "+words[len(words)-1]] += value
			}
		}
		wantScrape(t, got, want)
	})
	t.Run("an empty fleet has the same series, at zero", func(t *testing.T) {
		stop := lead(t, empty)
		zeros := scrape(t, leaders)
		wantScrape(t, zeros.nonZero(), samples{"trellis_leader": 1})
		stop()
		lead(t, &Census{Cache: platform})
		if diff := cmp.Diff(slices.Sorted(maps.Keys(zeros)), slices.Sorted(maps.Keys(scrape(t, leaders)))); diff != "" {
			t.Errorf("the fleet has changed the series:\n%s", diff)
		}
	})
	t.Run("two leaders in one process are added up", func(t *testing.T) {
		stop := lead(t, &Census{Cache: platform})
		lead(t, &Census{Cache: platform})
		twice := samples{}
		for series, value := range fleetSamples {
			twice[series] = 2 * value
		}
		twice["trellis_leader"] = 1
		wantScrape(t, scrape(t, leaders).nonZero(), twice)
		stop()
		wantScrape(t, scrape(t, leaders).nonZero(), fleetSamples)
	})
	t.Run("a cache that cannot be read is no empty fleet", func(t *testing.T) {
		unstarted, err := cache.New(config, cache.Options{Scheme: c.Scheme()})
		check(t, err)
		var logged string
		lead(t, &Census{Cache: unstarted, Logger: funcr.New(func(_, line string) { logged = line }, funcr.Options{})})
		if wantScrape(t, scrape(t, leaders), samples{"trellis_leader": 1}); !strings.Contains(logged, "not started") {
			t.Errorf("the log has %q", logged)
		}
	})
}

// BenchmarkScrape counts 1,000 shoots with ten releases and two AccessRequests each. Storing them takes a minute.
func BenchmarkScrape(b *testing.B) {
	config, c := startPlatform(b)
	var writes errgroup.Group
	writes.SetLimit(16)
	revision := &common.Reference{Name: "one"}
	for i := range 10 {
		name := fmt.Sprint("install-", i)
		check(b, c.Create(b.Context(), &install.ControllerRegistration{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: install.ControllerRegistrationSpec{
			Deployment: install.RegistrationDeployment{DeploymentRef: common.Reference{Name: name}, Policy: install.PolicyAlways},
		}}))
	}
	for i := range 1000 {
		shoot := common.Reference{Name: fmt.Sprint("shoot-", i)}
		named := func(name string) metav1.ObjectMeta {
			return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, Annotations: map[string]string{common.AnnotationAudit: name}}
		}
		writes.Go(func() error {
			return c.Create(b.Context(), &fleet.Shoot{ObjectMeta: named(shoot.Name), Spec: fleet.ShootSpec{Connection: fleet.Connection{Spoke: &fleet.SpokeConnection{}}}})
		})
		for j := range 10 {
			source := fmt.Sprint("install-", j)
			writes.Go(func() error {
				return c.Create(b.Context(), &install.ControllerInstallation{ObjectMeta: named(shoot.Name + source), Spec: install.ControllerInstallationSpec{
					ShootRef: shoot, Release: install.Release{Namespace: source, Name: source}, Source: install.Source{Kind: install.KindControllerRegistration, Name: source},
					Reasons: []install.Reason{{Cause: install.CauseAlways}}, RevisionRef: revision,
				}})
			})
		}
		for _, account := range []string{"-installer", "-observer"} {
			writes.Go(func() error {
				return c.Create(b.Context(), &fleet.AccessRequest{ObjectMeta: named(shoot.Name + account), Spec: fleet.AccessRequestSpec{
					ShootRef: shoot, RoleRefs: []fleet.RoleReference{{Kind: "ClusterRole", Name: "view"}},
				}})
			})
		}
	}
	check(b, writes.Wait())

	// Adding status on the way into the cache saves half of the writes.
	lead(b, &Census{Cache: startCache(b, config, cache.Options{DefaultTransform: func(item any) (any, error) {
		if object, ok := item.(state.Object); ok {
			for _, condition := range []string{install.ConditionValid, install.ConditionInstalled, install.ConditionHealthy, common.ConditionReady} {
				status := object.CommonStatus()
				status.Conditions = append(status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, ObservedGeneration: object.GetGeneration()})
			}
		}
		return item, nil
	}})})
	b.ReportAllocs()
	for b.Loop() {
		if ready := scrape(b, leaders)["trellis_releases{Ready}"]; ready != 10_000 {
			b.Fatalf("%v releases are ready", ready)
		}
	}
}
