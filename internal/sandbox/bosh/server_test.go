package bosh_test

import (
	"net"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func TestResume(t *testing.T) {
	t.Parallel()
	options := bosh.Options{Dir: t.TempDir()}
	before := start(t, options).furnished()
	team := before.team("a")
	team.deploy(baseManifest).wantCode(t, 0)
	token, uuid := team.token(), must(team.Info()).UUID
	before.HoldTasks()
	started := team.submit(baseManifest)
	before.awaitState(started, "processing")
	before.HoldQueue()
	queued := team.submit(baseManifest)
	before.Close()

	after := start(t, options)
	equal(t, []string{after.CACert, after.AdminSecret, must(after.admin.Info()).UUID}, []string{before.CACert, before.AdminSecret, uuid})
	after.callWith(token, "GET", "/deployments/zk", "").want(t, 200, "")
	equal(t, after.stateOf(started), "timeout")
	equal(t, after.admin.outcome(queued).wantCode(t, 0).steps("Updating instance"), 0)
	equal(t, after.Deployments(), before.Deployments())
	equal(t, after.Configs(), before.Configs())
	equal(t, after.Leftovers(), before.Leftovers())
	equal(t, after.admin.submit(baseManifest), queued+1)
}

// It runs alone, so that no other test takes the ports in between.
func TestResumeKeepsFreePorts(t *testing.T) {
	options := bosh.Options{Dir: t.TempDir()}
	before := start(t, options)
	before.Close()
	squatter := must(net.Listen("tcp", strings.TrimPrefix(before.UAAURL, "https://")))
	defer squatter.Close()

	after := start(t, options)
	equal(t, after.DirectorURL, before.DirectorURL)
	equal(t, after.UAAURL != before.UAAURL, true)
}

func TestOnlyLoopback(t *testing.T) {
	t.Parallel()
	_, err := bosh.Start(bosh.Options{UAAAddr: "192.0.2.1:0"})
	wantError(t, err, "not a loopback address")
}
