package cli

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/crds"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// ward is a platform without a hub, so that a test can write what a hub would.
type ward struct {
	*clusters.Cluster
	client.Client
}

func TestPlatformWithoutAHub(t *testing.T) {
	t.Parallel()
	set := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true})
	w := &ward{Cluster: set.Platform, Client: clientOf(t, set.Platform)}
	step := func(name string, do func(*testing.T, session)) {
		if !t.Run(name, func(t *testing.T) { do(t, session{t, w.KubeconfigPath}) }) {
			t.FailNow()
		}
	}
	step("an empty cluster", func(t *testing.T, s session) {
		const want = "platform=Passed onboarding=NotChecked hub=Failed rights=NotChecked crds=Failed shoots=NotChecked credentials=Incomplete deletions=NotChecked"
		if e := s.examine(""); e.code != exitFindings || e.results() != want || strings.Contains(e.output, "null") {
			t.Errorf("exit code %d:\n%s", e.code, e.output)
		}
		s.expect(exitFindings, "doctor -o yaml", "healthy: false")
		s.expect(exitDiffFailed, "doctor -n nowhere", `"nowhere" does not exist`)
		s.completes("why ")
	})
	step("credentials that the platform refuses", w.testRefusal)

	parts := []string{"crossplane", "bosh", "cluster-api"}
	check(t, crds.Platform.Apply(t.Context(), w, parts))
	check(t, crds.Onboarding.Apply(t.Context(), w, parts))
	for _, name := range []string{common.HubNamespace, "stuck", "large", "team-a"} {
		check(t, w.Create(t.Context(), &corev1.Namespace{ObjectMeta: named("", name)}))
	}
	step("completion", w.testCompletion)
	step("an old CA", w.testOldAuthority)
	step("the credentials of parts", w.testPartsCredentials)
	step("Leases and deletions", w.testLeasesAndDeletions)
	step("a large fleet", w.testLargeFleet)
	step("CRDs that are not served", w.testUnservedCRDs)
}

var endedToken = "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp":1600000000}`)) + ".c2lnbmF0dXJl"

func (w *ward) testRefusal(t *testing.T, _ session) {
	s := session{t, writeFile(t, kubeconfigWith(t, w.Cluster, endedToken))}
	s.awaitFinding("", "Unauthorized", "")
	expectIn(t, s.awaitFinding("", "Expired", "").Items[0].Detail, "2020-09-13T12:26:40Z")
	if e := s.examine(""); strings.Contains(e.results(), "Passed") || strings.Contains(e.output, "c2lnbmF0dXJl") {
		t.Errorf("got:\n%s", e.output)
	}
	s.completes("why ")
}

func (w *ward) testOldAuthority(t *testing.T, s session) {
	authority, err := pki.NewAuthority(time.Now().Add(-pki.RotationAge - 24*time.Hour))
	check(t, err)
	notice := &corev1.ConfigMap{ObjectMeta: named(join.NoticeKey.Namespace, join.NoticeKey.Name), Data: join.Notice{CA: string(pki.EncodeCertificates(authority.Root()))}.Data()}
	check(t, w.Create(t.Context(), notice))
	s.awaitFinding("credentials", "RotationOverdue", "")
	edit(t, w, notice, func() { notice.Data["ca.crt"] = "damaged" })
	s.paste(s.awaitFinding("credentials -n team-a", "Unusable", ""), "")
	s.awaitWell("credentials -n team-a")
}

func (w *ward) testPartsCredentials(t *testing.T, s session) {
	authority, err := pki.NewAuthority(time.Now().AddDate(-11, 0, 0))
	check(t, err)
	s.apply(fmt.Sprintf(`
{apiVersion: v1, kind: Secret, metadata: {name: member}, stringData: {token: %s}}
---
{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: member}, spec: {connection: {clusterProfile: {name: member, credentialsRef: {name: member}}}}}
---
{apiVersion: bosh.trellis.dev/v1alpha1, kind: Director, metadata: {name: old}, spec: {
  url: "https://director.invalid", uaaURL: "https://uaa.invalid", uaaClient: hub, uaaClientSecretRef: {name: uaa}, namespaceSelector: {}, caCert: %q}}`,
		endedToken, pki.EncodeCertificates(authority.Root())))
	expectIn(t, s.awaitFinding("credentials", "Expired", "default/member").Items[0].Commands[0], "edit secret member")
	expectIn(t, s.awaitFinding("credentials", "Expired", "Director old").Items[0].Detail, "CA certificate ended")
	s.shell("kubectl delete director/old shoot/member --wait=false")
}

func (w *ward) testUnservedCRDs(_ *testing.T, s session) {
	s.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: rivals.infrastructure.trellis.dev}, spec: {
  group: infrastructure.trellis.dev, scope: Namespaced, names: {plural: rivals, kind: BareMetalMachineTemplate},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	s.shell(`kubectl delete crd teams.bosh.trellis.dev --wait=false
kubectl delete crd ` + templates + `
kubectl wait crd/rivals.infrastructure.trellis.dev --for condition=Established --timeout 2m
kubectl create -f internal/crds/infrastructure.trellis.dev_baremetalmachinetemplates.yaml`)
	s.paste(s.awaitFinding("crds", "CRDNotEstablished", templates), "")
	s.paste(s.awaitFinding("crds", "CRDDeleting", "teams.bosh.trellis.dev"), "")
}

func lease(name, holder string, renewed time.Time) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: named(common.HubNamespace, name), Spec: coordinationv1.LeaseSpec{HolderIdentity: &holder, RenewTime: new(metav1.NewMicroTime(renewed))}}
}

// renew keeps Leases as a replica would whose clock is an hour behind.
func (w *ward) renew(t *testing.T, leases ...*coordinationv1.Lease) {
	for _, l := range leases {
		check(t, w.Create(t.Context(), l))
	}
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	t.Cleanup(func() { stop(); <-stopped })
	go func() {
		defer close(stopped)
		for ticks := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-ticks {
			for _, l := range leases {
				l.Spec.RenewTime = new(metav1.NewMicroTime(time.Now().Add(-time.Hour)))
				_ = w.Update(ctx, l) // If it fails for good, so does the test.
			}
		}
	}()
}

func (w *ward) testLeasesAndDeletions(t *testing.T, s session) {
	s.shell("kubectl apply --validate=false -f internal/cli/testdata/stuck.yaml; kubectl delete --wait=false -f internal/cli/testdata/stuck.yaml")
	if finding := s.awaitFinding(stuck, "NoHub", "Shoot stuck/gone"); len(finding.Items[0].Commands) > 0 {
		t.Errorf("without a hub, nothing should be given up: %+v", finding)
	}

	earlier := time.Now().Add(-time.Hour)
	replica := func(name string) *coordinationv1.Lease {
		return lease(names.Suffixed("trellis-replica-"+name, name), name, earlier)
	}
	w.renew(t, replica("alive"))
	check(t, w.Create(t.Context(), replica("dead")))
	shards := make([]*coordinationv1.Lease, 64)
	for i := range shards {
		shards[i] = lease(fmt.Sprintf("trellis-shard-%02d", i), "alive", earlier)
		if i == 0 {
			shards[i].Spec.HolderIdentity = new("dead")
		}
		check(t, w.Create(t.Context(), shards[i]))
	}
	s.expect(exitFindings, "doctor hub", "1 replica with 63 of 64 shards", "UnownedShards", "- dead: its Lease stands still", "NoLeader")
	w.renew(t, lease("trellis-hub", "alive", earlier))
	edit(t, w, shards[0], func() { shards[0].Spec.HolderIdentity = new("alive") })
	s.awaitWell("hub")

	s.awaitFinding(stuck+" --enable crossplane", "PartOff", "Director dead")
	e := s.examine(stuck)
	for _, waiting := range []string{"BackupEntry stuck/in-grace", "BackupBucket stuck/of-entry-in-grace"} {
		if strings.Contains(e.output, waiting) {
			t.Errorf("%s is meant to wait:\n%s", waiting, e.output)
		}
	}
	var script []string
	for item, want := range map[string]string{
		"Shoot stuck/gone":                     "annotate shoots.fleet.trellis.dev gone trellis.dev/abandon=true",
		"ControllerInstallation stuck/failing": `{"deletionPolicy":"Orphan"}`,
		"BackupBucket stuck/failing":           `{"deletionPolicy":"Retain"}`,
		"BackupEntry stuck/on-paused":          "annotate shoots.fleet.trellis.dev paused trellis.dev/paused-",
		"CrossplaneInstance used":              "used services.trellis.dev/removal=Orphan",
		"BareMetalMachine stuck/dead":          "dead trellis.dev/abandon=true",
		"Director dead":                        "dead trellis.dev/abandon=true",
		"Team stuck/team":                      "get directors.bosh.trellis.dev",
		"ShootClaim stuck/app":                 "get shootbindings.fleet.trellis.dev",
		"ShootClass used":                      "get shootbindings.fleet.trellis.dev -l",
	} {
		var commands []string
		for _, reason := range []string{"DeletionBlocked", "DeletionWaits", "Paused"} {
			if finding, found := e.finding(reason, item); found {
				commands = finding.Items[0].Commands
			}
		}
		expectIn(t, item+": "+strings.Join(commands, "\n"), want)
		script = append(script, commands...)
	}
	session{t: t}.shell(strings.Join(script, "\n"))
}

func (w *ward) testLargeFleet(t *testing.T, s session) {
	const count = 300
	causes := []metav1.Condition{
		{Reason: "Unreachable", Message: "dial tcp: lookup api.invalid: no such host\x1b[2J"},
		{Reason: "Unreachable", Message: "context deadline exceeded" + strings.Repeat(" and so on", 100)},
		{Reason: "Unauthorized", Message: "the shoot answers 401"},
	}
	var writes errgroup.Group
	writes.SetLimit(8)
	for i := range count {
		writes.Go(func() error {
			shoot := &fleet.Shoot{ObjectMeta: named("large", fmt.Sprintf("s-%03d", i))}
			shoot.Spec.Connection.Kubeconfig = &fleet.KubeconfigConnection{SecretRef: fleet.SecretKeyReference{Reference: common.Reference{Name: "missing"}}}
			if err := w.Create(t.Context(), shoot); err != nil {
				return err
			}
			ready := causes[i%len(causes)]
			ready.Type, ready.Status, ready.ObservedGeneration, ready.LastTransitionTime = common.ConditionReady, metav1.ConditionFalse, 1, metav1.Now()
			shoot.Status.Conditions = []metav1.Condition{ready}
			return w.Status().Update(t.Context(), shoot)
		})
	}
	check(t, writes.Wait())
	check(t, w.DeleteAllOf(t.Context(), &coordinationv1.Lease{}, client.InNamespace(common.HubNamespace)))

	text, _ := s.run(exitFindings, "doctor shoots credentials -n large")
	expectIn(t, text, "0 of 300 shoots connected", "UnreachableDNS", "UnreachableTimeout", "Unauthorized", "and 95 more", "and 295 more", "their status is the last that was reported")
	if strings.Count(text, "\n") > 80 || len(text) > 10_000 || strings.Contains(text, "\x1b") {
		t.Errorf("the text is long, or steers the terminal:\n%s", text)
	}
	if finding, _ := s.examine("shoots -n large").finding("UnreachableDNS", ""); len(finding.Items) != count/len(causes) {
		t.Errorf("the JSON lists %d shoots", len(finding.Items))
	}
	s.awaitWell("shoots -n team-a")
	s.awaitFinding("shoots -n team-a -A", "Unauthorized", "large/s-002")
}

// kubeconfigOfServer trusts the server if it is given its certificate.
func kubeconfigOfServer(t *testing.T, server *httptest.Server, trusted ...*x509.Certificate) string {
	data, err := kubeconfig.WithToken("test", &rest.Config{Host: server.URL, TLSClientConfig: rest.TLSClientConfig{CAData: pki.EncodeCertificates(trusted...)}}, "unused")
	check(t, err)
	return writeFile(t, data)
}

// silentServer accepts requests, and answers none.
func silentServer(t *testing.T) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return server
}

func TestDoctorWithoutAPlatform(t *testing.T) {
	server := silentServer(t)
	session{t, kubeconfigOfServer(t, server)}.awaitFinding("", "UntrustedServer", "")
	silent := session{t, kubeconfigOfServer(t, server, server.Certificate())}
	silent.awaitFinding("--request-timeout 100ms", "Unreachable", "")
	silent.expect(exitUnchecked, "doctor shoots --request-timeout 100ms", "NotChecked", "there is no connection to the platform cluster")

	for line, want := range map[string]string{
		"doctor shots":                          `no check "shots"`,
		"doctor --enable crosplane":             `no part "crosplane"`,
		"doctor --stuck-after -1m":              "negative",
		"doctor --expiry-window -1m":            "negative",
		"doctor --onboarding-context a":         "needs --onboarding-kubeconfig",
		"doctor --onboarding-kubeconfig gone.y": "gone.y",
		"doctor -n Bad":                         `--namespace "Bad"`,
		"doctor -o wide":                        "want json or yaml",
	} {
		silent.expect(exitDiffFailed, line, want)
	}
	session{t: t}.expect(exitDiffFailed, "doctor", "no kubeconfig found")
}
