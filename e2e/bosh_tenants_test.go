//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	standin "github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
)

const statusSpec = `replicas: 1, azs: [z1], baseImage: ubuntu, network: private, containers: [{role: status, resources: {cpu: 1, ram: 512, ephemeralDiskSize: 1024},
  importedConfiguration: {zookeeper: {internalLink: conn, importedFrom: %s}}}]`

func (c *vmCloud) client(n tenant) standin.Client {
	all := c.Clients()
	if i := slices.IndexFunc(all, func(one standin.Client) bool { return one.ID == manifest.TeamName(n.namespace) }); i >= 0 {
		return all[i]
	}
	return standin.Client{}
}

func storedSecret(t *testing.T, f *harness.Fleet, n tenant) string {
	t.Helper()
	secret := &corev1.Secret{}
	harness.Check(t, f.Platform.Get(t.Context(), directors.MemberKey(n.namespace), secret))
	return string(secret.Data["secret"])
}

// In one cluster, and with names that would collide if they were only joined: a-b/c and a/b-c.
func TestBOSHTenants(t *testing.T) {
	t.Parallel()
	f := boshFleet(t, false)
	c := newVMCloud(t, f, demo.Director)
	c.Director.Spec.NamespaceSelector.MatchExpressions = []metav1.LabelSelectorRequirement{{Key: "closed", Operator: metav1.LabelSelectorOpDoesNotExist}}
	c.register(t)
	a, b := newTenant(t, f, "a-b"), newTenant(t, f, "a")
	ofA, ofB := a.applyZooKeeper(t, demo.Director), b.applyZooKeeper(t, demo.Director)
	statusOfA, statusOfB := harness.Named[bosh.Deployment](a.namespace, "c"), harness.Named[bosh.Deployment](b.namespace, "b-c")
	teamOfA := harness.Named[bosh.Team](a.namespace, "team")

	harness.Step(t, "each deploys as its own team, from archives that are uploaded once", func(t *testing.T) {
		for d, n := range map[*bosh.Deployment]tenant{statusOfA: a, statusOfB: b} {
			n.applyBOSH(t, "Role", "status", "source: {release: zookeeper-1.0.0, job: status}").Must(t)
			n.applyBOSH(t, "Deployment", d.Name, fmt.Sprintf(statusSpec, "zookeeper")).Must(t)
		}
		for d, n := range map[*bosh.Deployment]tenant{statusOfA: a, statusOfB: b, ofA: a, ofB: b} {
			n.await(t, d, "Deployed")
			team := manifest.TeamName(n.namespace)
			harness.Check(t, errors.Join(
				sameAs("the deploys", c.deploys(d), 1), sameAs("the teams", fmt.Sprint(c.deployed(d).Teams), "["+team+"]"),
				sameAs("the authorities", fmt.Sprint(c.client(n).Authorities), "[bosh.teams."+team+".admin]"),
			))
		}
		for _, config := range c.Configs() {
			harness.Check(t, sameAs("whether "+config.Name+" is shared", config.Team == "", config.Name == manifest.CompilationName))
		}
		harness.Check(t, errors.Join(
			sameAs("the uploads", fmt.Sprint(c.tasks("create release", nil), c.tasks("create stemcell", nil)), "[done] [done]"),
			sameAs("a disk", c.deployed(ofA).Instances[0].PersistentDisk, 10240),
			sameAs("the tenant's Secrets", a.kubectl(t, "", "get", "secrets", "-o", "name").Must(t).Stdout, ""),
		))
		harness.Contains(t, a.kubectl(t, "", "get", "bosh", "-o", "name").Must(t).Stdout, "deployment.bosh.trellis.dev/zookeeper")
		harness.Contains(t, f.Platform.Kubectl(t, "get", "deployments,roles", "-n", "trellis-system", "-o", "name").Must(t).Stdout, "deployment.apps/", "role.rbac")
	})

	harness.Step(t, "the API server refuses to change what is immutable", func(t *testing.T) {
		for object, spec := range map[string]string{
			"bteam/team": `{"director": "other"}`, "brel/zookeeper-1.0.0": `{"version": "2"}`, "bimg/ubuntu": `{"version": "2"}`, "bnet/private": `{"type": "vip"}`,
			"baz/z1": `{"cloudProperties": {"zone": "x"}}`, "bext/client-port": `{"cloudProperties": {"ports": ["22/tcp"]}}`,
		} {
			a.kubectl(t, "", "patch", object, "--type=merge", "-p", `{"spec": `+spec+`}`).MustFail(t, "the spec cannot change")
		}
	})

	harness.Step(t, "a tenant reaches no other's links or variables, and no other download", func(t *testing.T) {
		thief := harness.Named[bosh.Deployment](a.namespace, "thief")
		a.applyBOSH(t, "Deployment", "thief", fmt.Sprintf(statusSpec, onDirector(ofB))).Must(t)
		a.awaitMessage(t, thief, "ReferentNotFound", "Deployment/"+onDirector(ofB))
		a.applyBOSH(t, "Role", "thief", `source: {release: zookeeper-1.0.0, job: status}, properties: {key: "((/bosh/`+onDirector(ofB)+`/admin_password))"}`).Must(t)
		a.applyBOSH(t, "Deployment", "thief", strings.Replace(fmt.Sprintf(statusSpec, "zookeeper"), "role: status", "role: thief", 1)).Must(t)
		a.awaitMessage(t, thief, "InvalidSpec", "Role/thief: spec.properties.key")
		elsewhere := a.release(t, "elsewhere", "9", "../private/x.tgz", "9")
		a.await(t, elsewhere, "Denied")
		second, overlapping := harness.Named[bosh.Team](a.namespace, "second"), harness.Named[bosh.Network](a.namespace, "bad")
		a.applyBOSH(t, "Team", second.Name, "director: main").Must(t)
		a.await(t, second, "SecondTeam")
		a.applyBOSH(t, "Network", "bad", "subnets: [{azs: [z1], range: 10.0.0.0/24, gateway: 10.0.1.1}]").Must(t)
		a.awaitMessage(t, overlapping, "InvalidSpec", "spec.subnets[0].gateway")
		zoneless := harness.Named[bosh.Network](a.namespace, "zoneless")
		a.applyBOSH(t, "Network", zoneless.Name, "subnets: [{azs: [z1, absent], range: 10.0.0.0/24, gateway: 10.0.0.1}]").Must(t)
		a.awaitMessage(t, zoneless, "ReferentNotFound", "lacks AZ/absent")
		harness.Check(t, sameAs("the configs, beside bad Networks", len(c.Configs()), 9))
		a.remove(t, thief, elsewhere, second, overlapping, zoneless)
		harness.Check(t, errors.Join(sameAs("the thief's deploys", c.deploys(thief), 0), sameAs("uploads", len(c.tasks("create release", nil)), 1), sameAs("configs", len(c.Configs()), 9)))
	})

	harness.Step(t, "a wrong checksum locks nobody out, half an upload is done again, and a second checksum is refused", func(t *testing.T) {
		typo := a.release(t, "next", "1.1.0", "zookeeper-1.1.0.tgz", "f")
		a.await(t, typo, "ChecksumMismatch")
		c.FailNextUnpacking()
		right := b.release(t, "next", "1.1.0", "zookeeper-1.1.0.tgz", "b")
		b.await(t, right, "Uploaded")
		harness.Check(t, sameAs("the uploads", fmt.Sprint(c.tasks("create release", nil)), "[done error error done]"))
		rival := a.release(t, "rival", "1.1.0", "zookeeper-1.0.0.tgz", "a")
		a.awaitMessage(t, rival, "ChecksumConflict", right.Spec.SHA1)
		a.remove(t, typo, rival)
		harness.Contains(t, fmt.Sprint(c.Releases()), "zookeeper/1.1.0")
		b.remove(t, right)
		harness.Check(t, sameAs("the releases", fmt.Sprint(c.Releases()), "[zookeeper/1.0.0]"))
	})

	harness.Step(t, "a namespace cannot fill an archive's record", func(t *testing.T) {
		var copies []client.Object
		claim := func(n tenant, name, reason string) string {
			r := n.release(t, name, "1.0.0", "zookeeper-1.0.0.tgz", "a")
			copies = append(copies, r)
			return n.await(t, r, reason)
		}
		for _, name := range []string{"second", "third", "fourth"} {
			claim(a, name, "Uploaded")
		}
		harness.Contains(t, claim(a, "fifth", "Denied"), "zookeeper-1.0.0, second, third, fourth")
		claim(b, "second", "Uploaded")
		a.remove(t, copies[:4]...)
		b.remove(t, copies[4])
	})

	harness.Step(t, "an archive with another name inside is taken off again, and an operator's is not", func(t *testing.T) {
		c.Preload(demo.ZooKeeper("0.9.0", "9"))
		disguised, operators := a.release(t, "disguised", "7", "zookeeper-1.1.0.tgz", "b"), a.release(t, "old", "0.9.0", "old.tgz", "9")
		a.awaitMessage(t, disguised, "WrongArchive", "holds zookeeper/1.1.0")
		a.await(t, operators, "Present")
		a.remove(t, disguised, operators)
		harness.Eventually(t, func() error {
			return sameAs("the releases", fmt.Sprint(c.Releases()), "[zookeeper/0.9.0 zookeeper/1.0.0]")
		})
	})

	harness.Step(t, "a stemcell with another version inside is taken off again", func(t *testing.T) {
		before, url, sha1 := fmt.Sprint(c.Stemcells()), demo.Downloads+"alpine.tgz", strings.Repeat("d", 40)
		c.Publish(url, standin.Archive{Stemcell: true, Name: "alpine", Version: "2", SHA1: sha1})
		image := harness.Named[bosh.BaseImage](a.namespace, "alpine")
		image.Spec = bosh.BaseImageSpec{BaseImageName: "alpine", Archive: bosh.Archive{Version: "1", URL: url, SHA1: sha1}}
		harness.Check(t, a.Create(t.Context(), image))
		a.awaitMessage(t, image, "WrongArchive", "holds alpine/2, and not alpine/1")
		harness.Eventually(t, func() error { return sameAs("the stemcells", fmt.Sprint(c.Stemcells()), before) })
		a.remove(t, image)
		harness.Check(t, sameAs("the uploads and deletions", fmt.Sprint(c.tasks("create stemcell", nil), c.tasks("delete stemcell", nil)), "[done done] [done]"))
	})

	harness.Step(t, "a secret is stored before UAA hears of it, and rotates", func(t *testing.T) {
		old := storedSecret(t, f, a)
		stop := c.Intercept(func(r *http.Request) standin.Fault {
			if strings.HasSuffix(r.URL.Path, "/secret") {
				return standin.ServerError
			}
			return standin.Pass
		})
		a.annotate(t, teamOfA, bosh.AnnotationRotate, "1")
		a.await(t, teamOfA, "DirectorUnavailable")
		stored := storedSecret(t, f, a)
		harness.Check(t, errors.Join(sameAs("whether it is the old one", stored == old, false), sameAs("UAA's", c.client(a).Secret, old)))
		stop()
		a.await(t, teamOfA, "Joined")
		harness.Check(t, errors.Join(sameAs("UAA's", c.client(a).Secret, stored), sameAs("whether the log has it", strings.Contains(f.Hub.Log(), stored), false)))
		c.SetAuthorities(c.client(a).ID, "bosh.admin")
		harness.Eventually(t, func() error {
			return sameAs("whether it is an admin", slices.Contains(c.client(a).Authorities, "bosh.admin"), false)
		})
	})

	harness.Step(t, "what is in use stays, and a provider's change reaches its consumer", func(t *testing.T) {
		a.kubectl(t, "", "delete", "--wait=false", "bteam/team", "baz/z1", "bnet/private", "brel/zookeeper-1.0.0", "bext/client-port").Must(t)
		a.awaitMessage(t, harness.Named[bosh.AZ](a.namespace, "z1"), "InUse", "Deployment/c, Deployment/zookeeper, Network/private")
		extension, release := harness.Named[bosh.Extension](a.namespace, "client-port"), c.HoldTasks()
		a.patch(t, ofA, `{"spec": {"extensions": null}}`)
		a.await(t, ofA, "Deploying")
		c.awaitRequests(t, "/configs", 20)
		a.awaitMessage(t, extension, "InUse", "Deployment/zookeeper")
		release()
		harness.AwaitGone(t, a, extension)
		c.awaitSettled(t, a, statusOfA, 2)
		harness.Check(t, a.Delete(t.Context(), ofA))
		a.awaitMessage(t, ofA, "InUse", "Deployment/c")
	})

	harness.Step(t, "a namespace that is no longer admitted deploys nothing, and can still be torn down", func(t *testing.T) {
		f.Platform.Kubectl(t, "label", "namespace", a.namespace, "closed=true").Must(t)
		a.await(t, teamOfA, "Denied")
		a.patch(t, statusOfA, `{"spec": {"replicas": 2}}`)
		a.await(t, statusOfA, "TeamNotReady")
		deleteNamespace(t, f, a)
		f.Platform.AwaitGone(t, teamOfA)
		harness.Check(t, errors.Join(sameAs("its client", c.client(a).ID, ""), sameAs("deployments", len(c.Deployments()), 2), sameAs("configs", len(c.Configs()), 5)))
		harness.Check(t, sameAs("deletions", fmt.Sprint(c.tasks("delete deployment", nil)), "[done done]"))
	})

	harness.Step(t, "the other tenant has noticed nothing, and holds the Director until it goes", func(t *testing.T) {
		c.awaitSettled(t, b, ofB, 1)
		harness.Check(t, sameAs("its consumer's deploys", c.deploys(statusOfB), 1))
		harness.Check(t, errors.Join(f.Platform.Delete(t.Context(), c.Director), f.Platform.Delete(t.Context(), c.Compilation)))
		harness.Contains(t, f.Await(t, c.Director, "Ready", "True", "InUse").Message, "the Team of a,")
		f.AwaitNotReady(t, c.Compilation, "InUse")
		b.kubectl(t, "", "delete", "bosh", "--all", "--timeout", "2m").Must(t)
		f.Platform.AwaitGone(t, c.Director)
		harness.Check(t, sameAs("what is left", fmt.Sprint(c.Leftovers()), "[release zookeeper/0.9.0]"))
	})
}
