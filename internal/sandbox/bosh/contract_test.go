package bosh_test

import (
	"testing"

	"github.com/cloudfoundry/bosh-cli/v7/director"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	f.Publish(releaseURL, release)
	f.Publish(stemcellURL, stemcell)
	f.admin.call("POST", "/oauth/clients", `{"client_id": "a", "client_secret": "s",
		"authorized_grant_types": ["client_credentials"], "authorities": ["bosh.teams.a.admin"]}`).want(t, 201, "")
	team := f.login("a", "s")

	info := must(team.Info())
	equal(t, []string{info.User, info.Auth.Type, info.Auth.Options["url"].(string)}, []string{"a", "uaa", f.UAAURL})

	noError(t, f.admin.UploadReleaseURL(releaseURL, release.SHA1, false, false))
	noError(t, f.admin.UploadStemcellURL(stemcellURL, stemcell.SHA1, false))
	must(f.admin.UpdateConfig("cloud", "compilation", "0", []byte(compilationConfig)))
	must(team.UpdateConfig("cloud", "network", "0", []byte(networkConfig)))

	zk := must(team.WithContext("first").FindDeployment("zk"))
	noError(t, zk.Update([]byte(baseManifest), director.UpdateOpts{}))
	equal(t, must(zk.Manifest()), baseManifest)
	equal(t, must(zk.Teams()), []string{"a"})
	equal(t, must(zk.CloudConfig()), "latest")
	equal(t, each(must(team.FindTasksByContextId("first")), director.Task.State), []string{"done"})
	equal(t, each(must(zk.Instances()), func(i director.Instance) string { return i.Group + " " + i.AZ + " " + i.IPs[0] }),
		[]string{"nodes z1 10.0.1.8", "nodes z2 10.0.2.3", "nodes z1 10.0.1.9"})
	equal(t, each(must(zk.InstanceInfos()), director.VMInfo.IsRunning), []bool{true, true, true})
	equal(t, f.Leftovers(), []string{
		"deployment zk", "config cloud/compilation", "config cloud/network", "release zookeeper/1.10", "stemcell jammy/1.5", "client a",
	})

	noError(t, zk.Delete(false))
	equal(t, must(team.DeleteConfig("cloud", "network")), true)
	equal(t, must(f.admin.DeleteConfig("cloud", "compilation")), true)
	noError(t, must(f.admin.Releases())[0].Delete(false))
	noError(t, must(f.admin.Stemcells())[0].Delete(false))
	f.admin.call("DELETE", "/oauth/clients/a", "").want(t, 200, "")
	equal(t, f.Leftovers(), nil)

	equal(t, f.Tasks(), []bosh.Task{
		{ID: 1, State: "done", User: "admin", Description: "create release", Result: "Created release 'zookeeper/1.10'"},
		{ID: 2, State: "done", User: "admin", Description: "create stemcell", Result: "/stemcells/jammy/1.5"},
		{ID: 3, State: "done", User: "a", Description: "create deployment", Deployment: "zk", ContextID: "first", Result: "/deployments/zk"},
		{ID: 4, State: "done", User: "a", Description: "retrieve vm-stats", Deployment: "zk"},
		{ID: 5, State: "done", User: "a", Description: "delete deployment zk", Deployment: "zk", ContextID: "first", Result: "/deployments/zk"},
		{ID: 6, State: "done", User: "admin", Description: "delete release: zookeeper", Result: "/release/zookeeper"},
		{ID: 7, State: "done", User: "admin", Description: "delete stemcell: jammy/1.5", Result: "/stemcells/jammy/1.5"},
	})
}
