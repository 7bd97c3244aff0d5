package bosh_test

import (
	"testing"

	"github.com/cloudfoundry/bosh-cli/v7/director"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func TestConfigVersions(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	a := f.team("a")
	first := must(a.UpdateConfig("cloud", "c", "0", []byte("azs: []")))
	equal(t, first.Team, "a")
	equal(t, must(a.UpdateConfig("cloud", "c", first.ID, []byte("azs: []"))), first)
	a.call("POST", "/configs", `{"type": "cloud", "name": "c", "content": "{}", "expected_latest_id": "0"}`).want(t, 412, `"latest_id":"1"`)
	for _, content := range []string{"- a list", "{", ""} {
		_, err := a.UpdateConfig("cloud", "c", "", []byte(content))
		wantError(t, err, "440011")
	}

	equal(t, must(f.admin.UpdateConfig("cloud", "c", "", []byte("azs: []"))).Team, "a")
	equal(t, must(f.admin.UpdateConfig("cloud", "c", "", []byte("azs: nonsense"))).Team, "")
	equal(t, len(must(a.ListConfigs(1, director.ConfigsFilter{}))), 0)
	versions := must(f.admin.ListConfigs(5, director.ConfigsFilter{Type: "cloud", Name: "c"}))
	equal(t, each(versions, func(c director.Config) bool { return c.Current }), []bool{true, false})
	equal(t, must(f.admin.LatestConfigByID(first.ID)).Content, "azs: []")

	equal(t, must(f.admin.DeleteConfig("cloud", "c")), true)
	equal(t, must(f.admin.DeleteConfig("cloud", "c")), false)
	f.admin.call("GET", "/configs/1", "").want(t, 404, `"code":440012`)
	equal(t, must(a.UpdateConfig("cloud", "c", "0", []byte("{}"))).ID, "3")
}

func TestConfigsMergeByTeam(t *testing.T) {
	t.Parallel()
	f := ready(t)
	a, b := f.team("a"), f.team("b")
	must(a.UpdateConfig("cloud", "a", "", []byte("vm_extensions: [{name: private}]")))
	a.deploy(manifest("[public]", "[private]")).wantCode(t, 0)
	b.deploy(manifest("name: zk", "name: other", "[public]", "[private]")).wantCode(t, 100)

	f.PutConfig("b", "azs: [{name: z1}]", "b")
	equal(t, must(a.deployment("zk").CloudConfig()), "latest")
	b.deploy(manifest("name: zk", "name: other")).wantCode(t, 190017)

	resume := f.HoldQueue()
	earlier := a.submit(baseManifest)
	f.PutConfig("unowned", "azs: [{name: z1}]", "")
	resume()
	a.outcome(earlier).wantCode(t, 0)
	equal(t, must(a.deployment("zk").CloudConfig()), "outdated")
	a.deploy(baseManifest).wantCode(t, 190017)
	f.RemoveConfig("unowned")
	a.deploy(baseManifest).wantCode(t, 0)
	equal(t, each(f.Configs(), func(c bosh.Config) string { return c.Name + ":" + c.Team }), []string{"a:a", "b:b", "compilation:", "network:"})
}

func TestCloudConfigMistakes(t *testing.T) {
	t.Parallel()
	compilation := func(pairs ...string) [2]string { return [2]string{"compilation", edited(compilationConfig, pairs...)} }
	network := func(pairs ...string) [2]string { return [2]string{"network", edited(networkConfig, pairs...)} }
	extra := func(content string) [2]string { return [2]string{"extra", content} }
	for why, row := range map[string]struct {
		config [2]string
		code   int
	}{
		"no compilation":                       {compilation("compilation:", "other:"), 40001},
		"second compilation":                   {extra("compilation: {workers: 1, network: net}"), 570000},
		"cloud_properties beside vm_resources": {compilation("workers: 2", "workers: 2, cloud_properties: {a: b}"), 120007},
		"empty cloud_properties do not count":  {compilation("workers: 2", "workers: 2, cloud_properties: {}"), 0},
		"null cloud_properties":                {extra("azs: [{name: z9, cloud_properties: null}]"), 40000},
		"no workers":                           {compilation("workers: 2", "workers: 0"), 40002},
		"compilation in an unknown network":    {compilation("network: build", "network: absent"), 120001},
		"compilation in an unknown AZ":         {compilation("az: build", "az: absent"), 120002},
		"compilation's network lacks its AZ":   {compilation("az: build", "az: z1"), 150006},
		"duplicate extension":                  {extra("vm_extensions: [{name: public}]"), 190005},
		"network names are canonicalized":      {extra("networks: [{name: N.et, type: vip}]"), 190007},
		"unknown network type":                 {extra("networks: [{name: x, type: magic}]"), 190010},
		"subnet in an unknown AZ":              {network("azs: [z2]", "azs: [absent]"), 160007},
		"only some subnets have AZs":           {network("azs: [z2], ", ""), 140016},
		"overlap within a network":             {network("10.0.2.0/28", "10.0.0.0/16"), 160001},
		"overlap between networks is fine":     {extra("networks: [{name: x, subnets: [{range: 10.0.1.0/24, gateway: 10.0.1.1}]}]"), 0},
		"range of one address":                 {network("10.0.2.0/28", "10.0.2.0/32"), 160002},
		"gateway outside":                      {network("gateway: 10.0.2.1", "gateway: 10.0.3.1"), 160003},
		"gateway on the broadcast address":     {network("gateway: 10.0.2.1", "gateway: 10.0.2.15"), 160003},
		"DNS by name":                          {network("10.0.0.2", "resolver"), 160004},
		"reserved outside":                     {network("10.0.1.4", "10.0.1.40"), 160005},
		"static within reserved":               {network("10.0.1.4", "10.0.1.5"), 160006},
		"static outside":                       {network("10.0.2.2", "10.0.3.2"), 160006},
		"malformed range":                      {network("10.0.1.4", "four"), 160010},
	} {
		t.Run(why, func(t *testing.T) {
			f := ready(t)
			must(f.admin.UpdateConfig("cloud", row.config[0], "", []byte(row.config[1])))
			f.admin.deploy(baseManifest).wantCode(t, row.code)
		})
	}
}
