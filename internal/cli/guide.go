package cli

import (
	_ "embed"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/trellis-hub/trellis/internal/sandbox"
	"github.com/trellis-hub/trellis/internal/sandbox/demo"
	"github.com/trellis-hub/trellis/internal/shell"
)

//go:embed guide.txt
var guideText string

// printGuide says what to try next, in commands that can be pasted.
func (c *sandboxCommand) printGuide(s *sandbox.Sandbox) {
	data := struct {
		Bare, Hello                                bool
		Trellis, Dir, Platform, Onboarding, Log    string
		Shoot, ShootKubeconfig, Demo, DemoName, WD string
		Spoke, Tenant, Claimed, Director, Parts    string
		Hosts, Cluster, ClusterFile, NetworkChart  string
		Dashboard, Metrics                         string
	}{
		Bare: c.options.Bare, Hello: c.demoName == "hello", Trellis: shell.Quote(os.Args[0]),
		Dir: c.options.Dir, Platform: s.Platform.KubeconfigPath, Onboarding: s.Onboarding.KubeconfigPath,
		Log: filepath.Join(c.options.Dir, sandbox.HubLog), Demo: c.demo, DemoName: c.demoName, Dashboard: c.dashboard, Metrics: c.metrics,
	}
	data.Tenant, data.NetworkChart = demo.TenantKubeconfig(s), filepath.Join(c.options.Dir, demo.NetworkChart)
	data.WD, _ = os.Getwd()
	if len(s.Shoots) > 0 {
		data.Shoot, data.ShootKubeconfig = s.Shoots[0].Name, filepath.Join(c.options.Dir, "shoots", filepath.Base(s.Shoots[0].KubeconfigPath))
	}
	if c.options.Spokes > 0 {
		data.Spoke = s.Shoots[len(s.Shoots)-1].Name
	}
	if c.options.ClusterAPI {
		data.Hosts, data.Cluster, data.ClusterFile = sandbox.HostNamespace, sandbox.ExampleCluster, filepath.Join(c.options.Dir, sandbox.ExampleClusterFile)
	}
	if c.options.BOSH {
		data.Director = filepath.Join(c.options.Dir, sandbox.DirectorFile)
	}
	data.Parts = strings.Join(c.options.EnabledParts(), ",")
	if c.hasTenant() {
		data.Claimed = c.claimKubeconfig()
	}
	guide := template.Must(template.New("guide").Funcs(template.FuncMap{"quote": shell.Quote}).Parse(guideText))
	_ = guide.Execute(c.Out, data) // A closed output is no reason to stop the sandbox.
}
