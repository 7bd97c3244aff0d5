package bosh_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cloudfoundry/bosh-cli/v7/director"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func staticIPs(list string) string {
	return manifest("{name: net}", "{name: net, static_ips: ["+list+"]}")
}

func TestManifestMistakes(t *testing.T) {
	t.Parallel()
	for why, row := range map[string]struct {
		manifest string
		code     int
	}{
		"unknown release":               {manifest("name: zookeeper", "name: absent"), 30005},
		"unquoted 1.10 is 1.1":          {manifest(`"1.10"`, "1.10"), 30006},
		"release is not listed":         {manifest("release: zookeeper", "release: absent"), 140002},
		"job twice":                     {baseManifest + "  - {name: server, release: zookeeper}", 140010},
		"unknown stemcell":              {manifest(`"1.5"`, `"2"`), 50003},
		"stemcell by OS":                {manifest("name: jammy", "os: ubuntu-jammy"), 0},
		"unknown stemcell alias":        {manifest("stemcell: default", "stemcell: absent"), 140005},
		"unknown AZ":                    {manifest("z2", "absent"), 140018},
		"AZ without a subnet":           {manifest("z2", "z3"), 150006},
		"no AZ on a zoned network":      {manifest("azs:", "zones:"), 150006},
		"unknown network":               {manifest("name: net", "name: absent"), 150001},
		"network is full":               {manifest("instances: 3", "instances: 20"), 130011},
		"null list":                     {manifest("[public]", "null"), 40000},
		"no VM size":                    {manifest("vm_resources", "resources"), 140022},
		"partial vm_resources":          {manifest("ram: 512, ", ""), 40001},
		"size with a unit":              {manifest("ram: 512", "ram: 512Mi"), 40000},
		"negative disk":                 {manifest("2048", "-1"), 140013},
		"no update block":               {manifest("update:", "other:"), 40001},
		"no canaries":                   {manifest("canaries: 1, ", ""), 40001},
		"inverted watch time":           {manifest("1000-5000", "5000-1000"), 180001},
		"unknown vm_strategy":           {manifest("canaries: 1", "canaries: 1, vm_strategy: swap"), 40005},
		"max_in_flight in words":        {manifest("50%", "half"), 100},
		"too few static IPs":            {staticIPs("10.0.1.5"), 150002},
		"static IP twice":               {staticIPs("10.0.1.5, 10.0.1.5, 10.0.1.6"), 150009},
		"static IP from the wrong pool": {staticIPs("10.0.1.6-10.0.1.8"), 130009},
		"static IP in another AZ":       {edited(staticIPs("10.0.1.5, 10.0.1.6, 10.0.2.2"), "z1, z2", "z1"), 150007},
		"variable without a type":       {manifest(", type: password", ""), 560000},
		"variable of an unknown type":   {manifest("type: password", "type: pin"), 540005},
		"undeclared variable":           {manifest("((password))", "((other.key))"), 100},
	} {
		t.Run(why, func(t *testing.T) {
			f := ready(t)
			f.admin.deploy(row.manifest).wantCode(t, row.code)
			equal(t, len(f.Deployments()[0].Instances) == 0, row.code != 0)
		})
	}
}

func TestRefusedBeforeATask(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.admin.call("POST", "/deployments", "").want(t, 400, `"code":440001`)
	f.admin.call("POST", "/deployments", "- a list").want(t, 400, `"code":440001`)
	f.admin.call("POST", "/deployments", "{}").want(t, 400, `"code":40001`)
	f.admin.call("POST", "/deployments", "name: zk_").want(t, 400, `"code":420001`)
	f.admin.call("POST", "/deployments", baseManifest, "Content-Type", "application/yaml").want(t, 404, "Endpoint")
	wantError(t, must(f.admin.WithContext(strings.Repeat("x", 65)).FindDeployment("zk")).Update([]byte(baseManifest), director.UpdateOpts{}), "70010")
	equal(t, len(f.Tasks())+len(f.Deployments()), 0)
}

func (f *fixture) instances() []bosh.Instance { return f.Deployments()[0].Instances }

func place(i bosh.Instance) string { return fmt.Sprint(i.Index, " ", i.AZ, " ", i.IPs[0]) }

// steps counts those of a stage.
func (o outcome) steps(stage string) int {
	return len(slices.DeleteFunc(slices.Clone(o.Events), func(e event) bool { return e.Stage != stage || e.State != "started" }))
}

func TestInstances(t *testing.T) {
	t.Parallel()
	f := ready(t)
	equal(t, f.admin.deploy(baseManifest).steps("Updating instance"), 3)
	first := f.instances()
	equal(t, first[0].PersistentDisk, 2048)
	equal(t, f.admin.deploy(baseManifest).steps("Updating instance"), 0)

	equal(t, f.admin.deploy(manifest("instances: 3", "instances: 4")).steps("Updating instance"), 1)
	equal(t, f.instances()[:3], first)
	equal(t, place(f.instances()[3]), "3 z2 10.0.2.4")
	f.admin.deploy(manifest("instances: 3", "instances: 2")).wantCode(t, 0)
	equal(t, f.instances(), first[:2])
	f.admin.deploy(manifest("instances: 3", "instances: 2", "z1, z2", "z2")).wantCode(t, 0)
	equal(t, each(f.instances(), place), []string{"1 z2 10.0.2.3", "2 z2 10.0.2.4"})

	noError(t, f.admin.deployment("zk").Update([]byte(baseManifest), director.UpdateOpts{DryRun: true}))
	equal(t, len(f.instances()), 2)
	f.admin.deploy(manifest("persistent_disk", "persistent_disk_size")).wantCode(t, 0)
	equal(t, f.instances()[1].PersistentDisk, 0)
	noError(t, f.admin.deployment("zk").Update([]byte(baseManifest), director.UpdateOpts{Recreate: true}))
	equal(t, f.last().steps("Updating instance"), 3)
}

func TestAddressesAreDirectorWide(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.admin.deploy(staticIPs("10.0.1.5-10.0.1.6, 10.0.2.2")).wantCode(t, 0)
	first := f.instances()
	equal(t, each(first, place), []string{"0 z1 10.0.1.5", "1 z1 10.0.1.6", "2 z2 10.0.2.2"})
	f.admin.deploy(staticIPs("10.0.2.2, 10.0.1.6, 10.0.1.5")).wantCode(t, 0)
	equal(t, f.instances(), first)
	f.admin.deploy(edited(staticIPs("10.0.1.5-10.0.1.7"), "name: zk", "name: zk2")).wantCode(t, 130008)

	f.admin.deploy(baseManifest).wantCode(t, 0)
	f.admin.deploy(manifest("name: zk", "name: zk2")).wantCode(t, 0)
	equal(t, each(f.Deployments()[1].Instances, place), []string{"0 z1 10.0.1.10", "1 z2 10.0.2.4", "2 z1 10.0.1.11"})
}

func TestBrokenJob(t *testing.T) {
	t.Parallel()
	f := ready(t)
	broken := manifest("password: ((password))", "broken: true")
	f.admin.deploy(broken).wantCode(t, 400007)
	f.admin.call("GET", "/deployments/zk", "").want(t, 200, `{"manifest":null}`)
	f.admin.deploy(baseManifest).wantCode(t, 0)
	f.admin.deploy(broken).wantCode(t, 400007)
	equal(t, must(f.admin.deployment("zk").Manifest()), baseManifest)
	equal(t, each(must(f.admin.deployment("zk").InstanceInfos()), director.VMInfo.IsRunning), []bool{false, true, true})
}

func TestVariablesAreNotRestrictedByTeam(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.team("a").deploy(baseManifest).wantCode(t, 0)
	f.SetVariable("/operators")
	f.team("b").deploy(manifest("name: zk", "name: b", "((password))", "((/trellis-sandbox/zk/password))-((/operators))")).wantCode(t, 0)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	withJobs := func(jobs ...string) string {
		source := manifest("name: zk", "name: consumer", "  - {name: server, release: zookeeper, properties: {password: ((password))}}\n", "")
		for _, job := range jobs {
			source += "  - {release: zookeeper, name: " + job + "}\n"
		}
		return source
	}
	const second = "- {name: more, instances: 0, azs: [z1], networks: [{name: net}], stemcell: default, " +
		"vm_resources: {cpu: 1, ram: 1, ephemeral_disk_size: 1}, jobs: [{name: server, release: zookeeper}]}"
	for why, row := range map[string]struct{ manifest, problem string }{
		"implicit, by type":            {withJobs("server, provides: {conn: {as: x}}", "client"), ""},
		"no provider":                  {withJobs("client"), "No link providers found"},
		"two providers":                {withJobs("server", "client") + second, "Multiple link providers"},
		"an alias picks one":           {withJobs("server, provides: {conn: {as: x}}", "client, consumes: {conn: {from: x}}") + second, ""},
		"an alias hides the name":      {withJobs("server, provides: {conn: {as: x}}", "client, consumes: {conn: {}}"), "No link providers found"},
		"blocked provider":             {withJobs("server, provides: {conn: nil}", "client"), "No link providers found"},
		"optional, but asked for":      {withJobs("server, consumes: {log: {from: x}}"), "alias 'x'"},
		"optional and blocked":         {withJobs("server, consumes: {log: nil}"), ""},
		"undeclared links are ignored": {withJobs("server, provides: {typo: {}}, consumes: {typo: {from: x}}"), ""},
		"shared by another team":       {withJobs("client, consumes: {conn: {from: x, deployment: shared}}"), ""},
		"not shared":                   {withJobs("client, consumes: {conn: {deployment: zk}}"), "No link providers found"},
		"absent deployment":            {withJobs("client, consumes: {conn: {deployment: absent}}"), "the deployment does not exist"},
	} {
		t.Run(why, func(t *testing.T) {
			f := ready(t)
			a := f.team("a")
			a.deploy(baseManifest).wantCode(t, 0)
			a.deploy(manifest("name: zk", "name: shared", "name: server", "name: server, provides: {conn: {as: x, shared: true}}", "instances: 3", "instances: 1")).wantCode(t, 0)
			got := f.team("b").deploy(row.manifest)
			if (got.State == "done") != (row.problem == "") || !strings.Contains(got.Message, row.problem) {
				t.Fatalf("task is %s with %q, want the problem %q", got.State, got.Message, row.problem)
			}
		})
	}
}
