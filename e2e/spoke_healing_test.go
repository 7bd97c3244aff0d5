//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestSpokeHeals(t *testing.T) {
	t.Parallel()
	f := harness.Private(t, harness.Options{Shoots: 1, Unregistered: true, Gateway: true})
	a := addonOn(t, f, "healing")
	// The name does not resolve, so the spoke has no way but the proxy.
	proxy, link := harness.NewConnectProxy(t, "gateway.test:443", f.Hub.GatewayAddr)
	shoot, spoke := joinThroughSpoke(t, f, a.shoot, "gatewayURL=https://gateway.test", "proxy.httpsProxy="+proxy)
	chart := a.chart("1.0.0", nil)
	change := func(message string) { a.patchDeployment("{helm: {values: {message: " + message + "}}}") }

	harness.Step(t, "plan, install and repair work", func(t *testing.T) {
		a.t = t
		a.planThenInstall(chart, "--set", "message=first")
		a.kubectl("patch", "configmap/healing", "-p", `{"data":{"message":"edited"}}`)
		a.awaitMessage(a.shoot, "first")
	})
	harness.Step(t, "a cut link", func(t *testing.T) {
		a.t = t
		link.Cut()
		harness.Contains(t, f.AwaitNotReady(t, shoot, "Unreachable").Message, "no tunnel")
		change("after-cut")
		link.Mend()
		a.awaitMessage(a.shoot, "after-cut")
	})
	harness.Step(t, "a killed spoke, with drift meanwhile", func(t *testing.T) {
		a.t = t
		a.awaitRollout()
		spoke.Kill()
		a.kubectl("delete", "configmap/healing")
		f.AwaitNotReady(t, shoot, "Unreachable")
		spoke.Start(t)
		a.awaitMessage(a.shoot, "after-cut")
	})
	harness.Step(t, "a killed hub, whose return changes no Shoot", func(t *testing.T) {
		a.t = t
		f.AwaitReady(t, shoot)
		version := shoot.ResourceVersion
		f.Hub.Kill()
		change("after-restart")
		f.Hub.Start(t)
		a.awaitMessage(a.shoot, "after-restart")
		f.AwaitReady(t, shoot)
		harness.Check(t, sameAs("the Shoot's resourceVersion", shoot.ResourceVersion, version))
	})
	harness.Step(t, "a restart of the shoot's API server", func(t *testing.T) {
		a.t = t
		a.awaitRollout()
		a.shoot.Stop()
		change("after-outage")
		f.AwaitNotReady(t, shoot, "Unreachable")
		harness.Check(t, a.shoot.Start(t.Context()))
		a.awaitMessage(a.shoot, "after-outage")
	})
	harness.Step(t, "a link that goes silent", func(t *testing.T) {
		a.t = t
		a.awaitRollout()
		from := len(spoke.Log())
		link.Forget()
		change("after-silence")
		a.awaitMessage(a.shoot, "after-silence")
		a.awaitRollout()
		harness.Contains(t, spoke.Log()[from:], "the tunnel has ended")
		f.Hub.AwaitMetric(t, 1, "trellis_spoke_tunnels")
	})
	if strings.Contains(spoke.Log(), "hunter2") {
		t.Error("the proxy's password is in the spoke's log")
	}
}
