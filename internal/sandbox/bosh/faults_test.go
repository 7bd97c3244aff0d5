package bosh_test

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestTaskFaults(t *testing.T) {
	t.Parallel()
	f := ready(t)
	message := strings.Repeat("word ", 40) + "end"
	f.FailNextTask("delete", 7, "for a later task")
	f.FailNextTask("create deployment", 450002, message)
	failed := f.admin.deploy(baseManifest).wantCode(t, 450002)
	equal(t, failed.Message, message)
	equal(t, failed.Result, strings.Repeat("word ", 24)+"word...")

	f.TimeOutNextTask("")
	timedOut := f.admin.deploy(baseManifest)
	equal(t, []string{timedOut.State, timedOut.Result, timedOut.Message}, []string{"timeout", "", ""})
	equal(t, f.Deployments(), []bosh.Deployment{{Name: "zk"}})

	f.FailNextPostDeploy()
	f.admin.deploy(baseManifest).wantCode(t, 450001)
	equal(t, must(f.admin.deployment("zk").Manifest()), baseManifest)
	f.admin.deploy(baseManifest).wantCode(t, 0)
	f.wantTaskFailure(f.admin.deployment("zk").Delete(false), 7)

	f.SetManifest("zk", "name: zk")
	equal(t, must(f.admin.deployment("zk").Manifest()), "name: zk")
	f.SetUUID("another")
	equal(t, must(f.admin.Info()).UUID, "another")
}

func TestRequestFaults(t *testing.T) {
	t.Parallel()
	for why, row := range map[string]struct {
		fault                 bosh.Fault
		status, logged, tasks int
	}{
		"pass":          {bosh.Pass, 302, 302, 1},
		"server error":  {bosh.ServerError, 500, 500, 0},
		"bad gateway":   {bosh.BadGateway, 502, 502, 0},
		"lost response": {bosh.LoseResponse, 0, 302, 1},
	} {
		t.Run(why, func(t *testing.T) {
			f := ready(t)
			token := f.admin.token()
			stop := f.Intercept(func(r *http.Request) bosh.Fault {
				_, _ = io.Copy(io.Discard, r.Body)
				return row.fault
			})
			answer, err := f.send(f.request(token, "POST", "/deployments", baseManifest))
			equal(t, answer.status, row.status)
			equal(t, err != nil, row.status == 0)
			equal(t, len(f.Tasks()), row.tasks)
			equal(t, f.Requests()[1], bosh.Request{Method: "POST", Path: "/deployments", Client: "admin", Status: row.logged, Fault: row.fault})
			stop()
			must(f.admin.Info())
		})
	}
}

func TestHang(t *testing.T) {
	t.Parallel()
	f := ready(t)
	request := f.request(f.admin.token(), "POST", "/oauth/clients", teamClient)
	stop := f.Intercept(func(*http.Request) bosh.Fault { return bosh.Hang })
	ended := make(chan error, 1)
	go func() {
		_, err := f.send(request)
		ended <- err
	}()
	sandboxtest.Eventually(t, func() error {
		return expect(slices.ContainsFunc(f.Requests(), func(r bosh.Request) bool { return r.Fault == bosh.Hang }))
	})
	equal(t, len(ended), 0)
	stop()
	wantError(t, <-ended, "EOF")
	equal(t, len(f.Clients()), 1)
}

func TestDelayedRequestOutlivesItsClient(t *testing.T) {
	t.Parallel()
	f := ready(t)
	ctx, giveUp := context.WithCancel(t.Context())
	request := f.request(f.admin.token(), "POST", "/deployments", baseManifest).WithContext(ctx)
	f.Intercept(func(r *http.Request) bosh.Fault {
		giveUp()
		<-r.Context().Done()
		return bosh.Pass
	})
	_, err := f.send(request)
	wantError(t, err, "canceled")
	sandboxtest.Eventually(t, func() error { return expect(len(f.Tasks()) == 1) })
	f.awaitState(1, "done")
}
