package bosh_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cloudfoundry/bosh-cli/v7/director"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
)

func named(name string) string { return manifest("name: zk", "name: "+name) }

func TestQueue(t *testing.T) {
	t.Parallel()
	f := ready(t)
	resumeQueue, resumeTasks := f.HoldQueue(), f.HoldTasks()
	for i, name := range []string{"a", "b", "c", "d"} {
		answer := f.admin.call("POST", "/deployments", named(name), "X-Bosh-Context-Id", "same").want(t, 302, "")
		equal(t, answer.header.Get("Location"), fmt.Sprint(f.DirectorURL, "/tasks/", i+1))
	}
	f.admin.call("GET", "/tasks/1", "").want(t, 200, `"state":"queued","description":"create deployment","timestamp":null,"started_at":null,"result":null`)
	f.admin.call("GET", "/deployments/a", "").want(t, 200, `{"manifest":null}`)
	equal(t, len(must(f.admin.FindTasksByContextId("same"))), 4)

	resumeQueue()
	f.awaitState(3, "processing")
	equal(t, each(f.Tasks(), func(t bosh.Task) string { return t.State }), []string{"processing", "processing", "processing", "queued"})
	f.admin.call("GET", "/tasks/1/output?type=event", "").want(t, 200, `"task":"Preparing deployment","index":1,"state":"started"`)
	ids := func(query string) []int {
		return each(parse[[]struct{ ID int }](f.admin.call("GET", "/tasks?"+query, "").body), func(t struct{ ID int }) int { return t.ID })
	}
	equal(t, ids(""), []int{3, 2, 1, 4}) // A start renews the timestamp.
	equal(t, ids("limit=2"), []int{3, 2})
	equal(t, ids("state=queued,done"), []int{4})
	equal(t, ids("deployment=b"), []int{2})
	equal(t, ids("deployment=absent"), nil)

	noError(t, must(f.admin.FindTask(4)).Cancel())
	equal(t, f.stateOf(4), "cancelling")
	noError(t, must(f.admin.FindTask(1)).Cancel())
	equal(t, f.admin.outcome(1).Result, "task cancelled")
	f.awaitState(4, "cancelled")
	wantError(t, must(f.admin.FindTask(1)).Cancel(), "invalid state")

	f.ForgetTasks()
	f.admin.call("GET", "/tasks/4", "").want(t, 404, `"code":10000`)
	resumeTasks()
	f.admin.outcome(2).wantCode(t, 0)
	must(f.admin.deployment("b").InstanceInfos())
	equal(t, ids("deployment=b"), []int{2})
	equal(t, ids("deployment=b&verbose=2"), []int{5, 2})
}

func TestLocks(t *testing.T) {
	t.Parallel()
	f := ready(t)
	resume := f.HoldTasks()
	winner := f.admin.submit(baseManifest)
	loser := f.admin.deploy(baseManifest).wantCode(t, 100)
	equal(t, strings.HasPrefix(loser.Message, "Failed to acquire lock for lock:deployment:zk uid: "), true)
	equal(t, each(must(f.admin.Locks()), func(l director.Lock) string { return l.Resource[0] + " " + l.TaskID }), []string{"zk 1"})
	resume()
	f.admin.outcome(winner).wantCode(t, 0)

	unlock := f.HoldLock("zk")
	f.admin.call("GET", "/deployments", "").want(t, 200, `"locked":true`)
	f.admin.call("DELETE", "/deployments/zk", "").want(t, 302, "")
	f.last().wantCode(t, 100)
	unlock()
	equal(t, len(must(f.admin.Locks())), 0)
	noError(t, f.admin.deployment("zk").Delete(false))
}

func TestOutputRanges(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.admin.deploy(baseManifest)
	read := func(byteRange string) answer {
		return f.admin.call("GET", "/tasks/1/output?type=event", "", "Range", byteRange)
	}
	whole := read("").want(t, 200, "").body
	size := len(whole)
	for byteRange, want := range map[string]string{"2-5": whole[2:6], "7-": whole[7:], "-9": whole[size-9:], "-999999": whole, "0-999999": whole} {
		equal(t, read("bytes="+byteRange).want(t, 206, "").body, want)
	}
	equal(t, read("bytes=2-5").header.Get("Content-Range"), fmt.Sprint("bytes 2-5/", size))
	equal(t, read(fmt.Sprintf("bytes=%d-", size)).want(t, 416, "").header.Get("Content-Range"), fmt.Sprint("bytes */", size))
	f.admin.call("GET", "/tasks/1/output?type=result", "", "Range", "bytes=-100").want(t, 416, "")
}

func TestStepsTakeTime(t *testing.T) {
	t.Parallel()
	const step = 20 * time.Millisecond
	f := start(t, bosh.Options{Step: step}).furnished()
	began := time.Now()
	first, second := f.admin.submit(named("a")), f.admin.submit(named("b"))
	f.admin.outcome(first).wantCode(t, 0)
	f.admin.outcome(second).wantCode(t, 0)
	equal(t, time.Since(began) >= 8*step, true)

	addresses := map[string]bool{}
	for _, d := range f.Deployments() {
		for _, i := range d.Instances {
			addresses[i.IPs[0]] = true
		}
	}
	equal(t, len(addresses), 6)
}
