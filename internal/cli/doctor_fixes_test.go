package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/hub"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/kubeconfig"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

// clinic is one cluster that is platform, onboarding cluster and the shoot eu. It has the hub's chart,
// and a hub in this process stands for the chart's Pod.
type clinic struct {
	*clusters.Cluster
	client.Client
	stopHub func()
}

func (c *clinic) startHub(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	stopped := make(chan error, 1)
	go func() {
		stopped <- hub.Run(ctx, hub.Config{
			Platform: c.Config(), Identity: "hub-0", Enable: []string{"crossplane", "bosh", "cluster-api"}, GatewayAddr: "127.0.0.1:0", GatewayURL: "https://gateway.invalid",
		})
	}()
	c.stopHub = sync.OnceFunc(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
}

// TestDoctorsFixesWork breaks one thing after another, and mends each with the commands that doctor prints.
func TestDoctorsFixesWork(t *testing.T) {
	t.Parallel()
	set := sandboxtest.Start(t, sandboxtest.Options{SkipOnboarding: true, Audit: true})
	c := &clinic{Cluster: set.Platform, Client: clientOf(t, set.Platform)}
	step := func(name string, do func(*testing.T, session)) {
		if !t.Run(name, func(t *testing.T) { do(t, session{t, c.KubeconfigPath}) }) {
			t.FailNow()
		}
	}

	step("a hub that is scaled to nothing", func(t *testing.T, s session) {
		s.shell(installChart + ",gateway.enabled=true,gateway.url=https://gateway.invalid,dashboard.expose=true --set 'enable={crossplane,bosh,cluster-api}'\n" +
			"kubectl scale deployment trellis-hub -n trellis-system --replicas 0")
		s.awaitFinding("crds", "CRDMissing", "directors.bosh.trellis.dev")
		s.paste(s.awaitFinding("hub", "NoHub", ""), "")
		expectIn(t, s.awaitFinding("hub", "NoHub", "").Fix, "why its Pods do not run")
	})
	c.startHub(t)
	defer func() { c.stopHub() }()
	step("a Pod is missing", func(t *testing.T, s session) {
		expectIn(t, s.awaitFinding("hub", "ReplicasMissing", "").Message, "asks for 2", "hub-0")
		s.shell("kubectl scale deployment trellis-hub -n trellis-system --replicas 1")
	})
	step("all is well", func(t *testing.T, s session) {
		s.expect(0, "register eu --wait --from-kubeconfig "+c.KubeconfigPath)
		if e := s.awaitWell(""); !e.Complete {
			t.Errorf("something was not checked:\n%s", e.output)
		}
		s.expect(0, "doctor", "with bosh, cluster-api, crossplane, dashboard, gateway", "1 of 1 shoot connected", "All is well.\n")
	})
	step("the chart's roles", c.testRoles)
	step("rights", c.testRights)
	step("CRDs", c.testCRDs)
	step("a restart puts a CRD back", func(_ *testing.T, s session) {
		s.shell("kubectl delete crd " + templates)
		s.paste(s.awaitFinding("crds", "CRDMissing", templates), "")
		c.stopHub()
		c.startHub(t)
		s.awaitWell("")
	})
	step("a shoot's credential", c.testCredential)
	step("a second Shoot", func(_ *testing.T, s session) {
		s.apply("{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: twin}, spec: {connection: {kubeconfig: {secretRef: {name: eu}}}}}")
		s.paste(s.awaitFinding("shoots", "DuplicateCluster", "default/twin"), "")
		s.awaitWell("shoots")
	})
	step("the gateway", c.testGateway)
	step("a renewal", c.testRenewal)
	step("deletions", c.testDeletions)
	step("a dead shoot", c.testDeadShoot)
}

func (c *clinic) testRoles(t *testing.T, s session) {
	as := func(role string) session {
		s.shell(fmt.Sprintf("kubectl create serviceaccount %s; kubectl create clusterrolebinding %[1]s --clusterrole trellis-%[1]s --serviceaccount default:%[1]s", role))
		return session{t, writeFile(t, kubeconfigWith(t, c.Cluster, tokenOf(t, c, "default", role)))}
	}
	viewer, operator := as("viewer"), as("operator")
	if e := operator.awaitWell(""); !e.Complete {
		t.Errorf("an operator cannot make every check:\n%s", e.output)
	}
	const want = "platform=Passed onboarding=Passed hub=NotChecked rights=NotChecked crds=NotChecked shoots=Incomplete credentials=Incomplete deletions=Incomplete"
	if e := viewer.examine("--hub-user somebody"); e.code != exitUnchecked || e.Complete || e.results() != want {
		t.Errorf("a viewer gets exit code %d and:\n%s", e.code, e.output)
	}
	viewer.expect(exitUnchecked, "doctor", "Not checked, because you lack the right:", "the stored credentials of 1 shoot")

	writes, err := c.Writes(t.Context())
	check(t, err)
	for _, write := range writes {
		if strings.HasPrefix(write.User, "system:serviceaccount:default:") && !strings.HasSuffix(write.Resource, "reviews") {
			t.Errorf("doctor has written: %s", write)
		}
	}
}

func (c *clinic) testRights(t *testing.T, s session) {
	s.shell(`kubectl delete rolebinding trellis-hub-platform -n trellis-system
kubectl patch clusterrole trellis-hub-platform-dashboard --type merge -p '{"rules":[]}'`)
	s.awaitFinding("rights", "RightsMissing", "tokenreviews.authentication.k8s.io")
	finding := s.awaitFinding("rights", "RightsMissing", "leases.coordination.k8s.io in trellis-system")
	expectIn(t, finding.Items[0].Detail, "create", "update")
	s.paste(finding, "")
	s.awaitWell("rights")

	// Only the parts that are on count, and a group's rights are its members'.
	s.awaitFinding("rights --enable cluster-profiles", "RightsMissing", "clusterprofiles.multicluster.x-k8s.io")
	s.awaitFinding("rights --hub-user carol", "RightsMissing", "secrets")
	s.awaitWell("rights --hub-user carol --hub-group system:masters")
}

// templates is a CRD that no controller watches.
const templates = "baremetalmachinetemplates.infrastructure.trellis.dev"

func (c *clinic) testCRDs(t *testing.T, s session) {
	crd := &apiextensionsv1.CustomResourceDefinition{ObjectMeta: named("", templates)}
	spec := func() map[string]apiextensionsv1.JSONSchemaProps {
		return crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"].Properties
	}
	edit(t, c, crd, func() { spec()["later"] = apiextensionsv1.JSONSchemaProps{Type: "string"} })
	expectIn(t, s.awaitFinding("crds", "CRDNewer", templates).Items[0].Detail, ".spec.later")

	edit(t, c, crd, func() {
		root := crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		root.Properties["spec"] = apiextensionsv1.JSONSchemaProps{Type: "object"}
	})
	older := s.awaitFinding("crds --skip-crds", "CRDOlder", templates)
	expectIn(t, older.Items[0].Detail, ".spec.template")
	s.paste(older, "")
	s.awaitWell("crds")

	edit(t, c, crd, func() { crd.Spec.Names.Categories = nil })
	s.paste(s.awaitFinding("crds --skip-crds", "CRDDiffers", templates), "")

	// A version that was once the stored one keeps this binary's CRD from being applied.
	s.apply("{apiVersion: infrastructure.trellis.dev/v1alpha1, kind: BareMetalMachineTemplate, metadata: {name: old}, spec: {template: {spec: {image: {url: 'https://images.invalid/a.qcow2', checksum: 'https://images.invalid/a.sum'}}}}}")
	edit(t, c, crd, func() {
		earlier := *crd.Spec.Versions[0].DeepCopy()
		earlier.Name, earlier.Served, crd.Spec.Versions[0].Storage = "v0alpha1", false, false
		crd.Spec.Versions = append(crd.Spec.Versions, earlier)
	})
	edit(t, c, crd, func() { crd.Spec.Versions[0].Storage, crd.Spec.Versions[1].Storage = true, false })
	s.paste(s.awaitFinding("crds", "StoredVersions", templates), "")
	s.paste(s.awaitFinding("crds --skip-crds", "CRDDiffers", templates), "")
	s.awaitWell("crds")
}

func (c *clinic) store(t *testing.T, data []byte) {
	secret := &corev1.Secret{ObjectMeta: named("default", "eu")}
	edit(t, c, secret, func() { secret.Data[fleet.KubeconfigKey] = data })
}

// mislead points the shoot at a server that its CA has not certified.
func (c *clinic) mislead(t *testing.T) {
	config := c.Config()
	config.Host = silentServer(t).URL
	data, err := kubeconfig.WithToken("eu", config, "unused")
	check(t, err)
	c.store(t, data)
}

func (c *clinic) testCredential(t *testing.T, s session) {
	s.shell("kubectl create serviceaccount brief; kubectl create clusterrolebinding brief --clusterrole cluster-admin --serviceaccount default:brief")
	token := tokenOf(t, c, "default", "brief")
	c.store(t, kubeconfigWith(t, c.Cluster, token))
	s.awaitWell("credentials --expiry-window 30m")
	finding := s.awaitFinding("credentials", "ExpiresSoon", "default/eu")
	expectIn(t, finding.Items[0].Detail, "its token ends in ")
	if stdout, stderr := s.run(exitFindings, "doctor"); strings.Contains(stdout+stderr+s.examine("").output, token[len(token)-20:]) {
		t.Error("the token was printed")
	}
	s.paste(finding, c.KubeconfigPath)
	s.awaitWell("credentials shoots")

	c.store(t, kubeconfigWith(t, c.Cluster, "revoked"))
	s.paste(s.awaitFinding("shoots", "Unauthorized", "default/eu"), c.KubeconfigPath)
	s.awaitWell("shoots")

	c.mislead(t)
	s.paste(s.awaitFinding("shoots", "UnreachableTLS", "default/eu"), c.KubeconfigPath)
	s.awaitWell("shoots")

	check(t, c.Delete(t.Context(), &corev1.Secret{ObjectMeta: named("default", "eu")}))
	s.awaitFinding("credentials", "Unusable", "default/eu")
	s.paste(s.awaitFinding("shoots", "KubeconfigNotFound", "default/eu"), c.KubeconfigPath)
	s.awaitWell("credentials shoots")
}

func (c *clinic) testGateway(t *testing.T, s session) {
	s.expect(0, "join-token edge --ttl 1h")
	s.awaitFinding("credentials", "ExpiresSoon", "default/edge")
	edge := &fleet.Shoot{ObjectMeta: named("default", "edge")}
	edit(t, c, edge, func() { edge.Annotations[fleet.AnnotationJoinExpires] = "2020-01-01T00:00:00Z" })
	s.awaitFinding("shoots", "JoinTokenExpired", "default/edge")
	s.paste(s.awaitFinding("credentials", "Expired", "default/edge"), "")
	s.awaitWell("credentials")
	s.awaitFinding("shoots", "AwaitingJoin", "default/edge")
	check(t, c.Delete(t.Context(), edge))

	before, err := join.ReadNotice(t.Context(), c)
	check(t, err)
	s.paste(s.awaitFinding("credentials --expiry-window 100000h", "ExpiresSoon", "Secret trellis-system/trellis-gateway-ca"), "")
	sandboxtest.Eventually(t, func() error {
		if now, err := join.ReadNotice(t.Context(), c); err != nil || now.CA == before.CA {
			return errors.Join(err, errors.New("the CA is the same"))
		}
		return nil
	})
}

func (c *clinic) testRenewal(t *testing.T, s session) {
	s.apply("{apiVersion: fleet.trellis.dev/v1alpha1, kind: AccessRequest, metadata: {name: ci}, spec: {shootRef: {name: eu}, roleRefs: [{kind: ClusterRole, name: view}]}}")
	s.shell(`kubectl wait accessrequest/ci --for condition=Ready --timeout 2m
kubectl annotate accessrequest ci trellis.dev/paused=true
kubectl wait accessrequest/ci --for condition=Paused --timeout 2m`)
	expectIn(t, s.awaitWell("credentials").output, "the renewal of 1 token")
	request := &fleet.AccessRequest{}
	check(t, c.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: "ci"}, request))
	secret := &corev1.Secret{ObjectMeta: named("default", request.Status.SecretRef.Name)}
	edit(t, c, secret, func() {
		metav1.SetMetaDataAnnotation(&secret.ObjectMeta, fleet.AnnotationRenewAt, time.Now().Add(-10*time.Minute).Format(time.RFC3339))
	})
	s.paste(s.awaitFinding("credentials", "RenewalOverdue", "default/ci"), "")
	s.awaitWell("credentials")
}

const stuck = "deletions --stuck-after 0"

func (c *clinic) testDeletions(_ *testing.T, s session) {
	s.apply(`
{apiVersion: fleet.trellis.dev/v1alpha1, kind: ShootClass, metadata: {name: held, finalizers: [example.org/a, example.org/b]}, spec: {source: {pool: {shootSelector: {matchLabels: {pool: none}}}}}}
---
{apiVersion: fleet.trellis.dev/v1alpha1, kind: ShootClass, metadata: {name: paused, finalizers: [` + common.Finalizer + `], annotations: {trellis.dev/paused: "true"}}, spec: {source: {pool: {shootSelector: {matchLabels: {pool: none}}}}}}`)
	s.expect(0, "install hello testdata/settings --wait --timeout 2m")
	s.shell("kubectl delete --wait=false shootclass/held shootclass/paused controllerregistration/hello controllerdeployment/hello")
	s.awaitWell("deletions")

	s.paste(s.awaitFinding(stuck, "ForeignFinalizer", "ShootClass held"), "")
	s.paste(s.awaitFinding(stuck, "Paused", "ShootClass paused"), "")
	s.paste(s.awaitFinding(stuck, "DeletionWaits", "ControllerDeployment hello"), "")
	approval := s.awaitFinding(stuck, "AwaitingApproval", "ControllerRegistration hello")
	approval.Items[0].Commands[0] += " --yes" // There is no terminal to ask on.
	s.paste(approval, "")
	s.awaitWell(stuck)
}

func (c *clinic) testDeadShoot(t *testing.T, s session) {
	s.expect(0, "install hello testdata/settings --wait --timeout 2m")
	c.mislead(t)
	s.awaitFinding("shoots", "UnreachableTLS", "default/eu")
	s.shell(`kubectl patch shoot eu --type merge -p '{"spec":{"deletionPolicy":"Uninstall"}}'
kubectl delete --wait=false accessrequest/ci shoot/eu`)
	s.awaitFinding(stuck, "DeletionBlocked", "AccessRequest default/ci")
	s.paste(s.awaitFinding(stuck, "DeletionBlocked", "Shoot default/eu"), "")
	expectIn(t, s.awaitWell("--stuck-after 0").output, "0 of 0 shoots")
}
