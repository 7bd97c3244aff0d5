package bosh_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/cloudfoundry/bosh-cli/v7/director"
	"github.com/cloudfoundry/bosh-cli/v7/uaa"
	"github.com/cloudfoundry/bosh-utils/logger"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const (
	releaseURL  = "https://archives.invalid/zookeeper.tgz"
	stemcellURL = "https://archives.invalid/jammy.tgz"

	compilationConfig = `
azs: [{name: build}]
networks: [{name: build, type: dynamic, subnets: [{azs: [build]}]}]
compilation: {workers: 2, az: build, network: build, vm_resources: {cpu: 1, ram: 1024, ephemeral_disk_size: 1024}}
`
	networkConfig = `
azs: [{name: z1}, {name: z2}, {name: z3}]
vm_extensions: [{name: public}]
networks:
- name: net
  subnets:
  - {range: 10.0.1.0/28, gateway: 10.0.1.1, azs: [z1], reserved: [10.0.1.2 - 10.0.1.4], static: [10.0.1.5-10.0.1.7], dns: [10.0.0.2]}
  - {range: 10.0.2.0/28, gateway: 10.0.2.1, azs: [z2], static: [10.0.2.2]}
`
	baseManifest = `
name: zk
releases: [{name: zookeeper, version: "1.10"}]
stemcells: [{alias: default, name: jammy, version: "1.5"}]
update: {canaries: 1, max_in_flight: 50%, canary_watch_time: 1000-5000, update_watch_time: 1000}
variables: [{name: password, type: password}]
instance_groups:
- name: nodes
  instances: 3
  azs: [z1, z2]
  networks: [{name: net}]
  stemcell: default
  vm_resources: {cpu: 1, ram: 512, ephemeral_disk_size: 1024}
  vm_extensions: [public]
  persistent_disk: 2048
  jobs:
  - {name: server, release: zookeeper, properties: {password: ((password))}}
`
)

var (
	release = bosh.Archive{Name: "zookeeper", Version: "1.10", SHA1: "aaaa", Commit: "c0ffee", Jobs: []bosh.Job{
		{Name: "server", Provides: []bosh.Link{{Name: "conn", Type: "zk"}}, Consumes: []bosh.Link{{Name: "log", Type: "syslog", Optional: true}}},
		{Name: "client", Consumes: []bosh.Link{{Name: "conn", Type: "zk"}}},
	}}
	stemcell = bosh.Archive{Stemcell: true, Name: "jammy", Version: "1.5", SHA1: "bbbb", OS: "ubuntu-jammy"}
	quiet    = logger.NewLogger(logger.LevelNone)
)

// edited applies pairs of old and new text, each of which must occur.
func edited(source string, pairs ...string) string {
	for pair := range slices.Chunk(pairs, 2) {
		if !strings.Contains(source, pair[0]) {
			panic("no " + pair[0] + " to replace")
		}
		source = strings.Replace(source, pair[0], pair[1], 1)
	}
	return source
}

func manifest(pairs ...string) string { return edited(baseManifest, pairs...) }

type fixture struct {
	*bosh.Server
	t     *testing.T
	admin *user
	http  *http.Client
}

func start(t *testing.T, options bosh.Options) *fixture {
	t.Helper()
	server := must(bosh.Start(options))
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(server.CACert))
	f := &fixture{Server: server, t: t, http: &http.Client{
		Transport:     &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	f.admin = f.login(server.AdminClient, server.AdminSecret)
	return f
}

// ready returns a Director that can deploy the base manifest.
func ready(t *testing.T) *fixture { return start(t, bosh.Options{}).furnished() }

func (f *fixture) furnished() *fixture {
	f.Preload(release)
	f.Preload(stemcell)
	f.PutConfig("compilation", compilationConfig, "")
	f.PutConfig("network", networkConfig, "")
	return f
}

// user is the official client, logged in.
type user struct {
	director.Director
	*fixture
	uaa uaa.UAA
}

func (f *fixture) login(id, secret string) *user {
	uaaConfig := must(uaa.NewConfigFromURL(f.UAAURL))
	uaaConfig.Client, uaaConfig.ClientSecret, uaaConfig.CACert = id, secret, f.CACert
	tokens := must(uaa.NewFactory(quiet).New(uaaConfig))
	config := must(director.NewConfigFromURL(f.DirectorURL))
	config.CACert, config.TokenFunc = f.CACert, uaa.NewClientTokenSession(tokens).TokenFunc
	client := must(director.NewFactory(quiet).New(config, director.NewNoopTaskReporter(), director.NewNoopFileReporter()))
	return &user{Director: client, fixture: f, uaa: tokens}
}

func (f *fixture) with(authorities ...string) *user {
	id := strings.Join(authorities, "_")
	f.SetSecret(id, "secret")
	f.SetAuthorities(id, authorities...)
	return f.login(id, "secret")
}

func (f *fixture) team(name string) *user { return f.with("bosh.teams." + name + ".admin") }

func (u *user) token() string { return must(u.uaa.ClientCredentialsGrant()).Value() }

func (u *user) deployment(name string) director.Deployment { return must(u.FindDeployment(name)) }

// submit posts a manifest without waiting for its task.
func (u *user) submit(manifest string) int {
	requests := u.Director.(director.DirectorImpl).NewHTTPClientRequest()
	body, _, err := requests.RawPost("/deployments", []byte(manifest), func(r *http.Request) { r.Header.Set("Content-Type", "text/yaml") }) //nolint:bodyclose // RawPost closes it.
	return parse[struct{ ID int }](string(must(body, err))).ID
}

func (u *user) deploy(manifest string) outcome { return u.outcome(u.submit(manifest)) }

type event struct {
	Stage, Task, State string
	Index, Total       int
	Error              *struct {
		Code    int
		Message string
	}
}

type outcome struct {
	State, Result, Message string
	Code                   int
	Events                 []event
}

type collector struct {
	director.NoopTaskReporter
	bytes.Buffer
}

func (c *collector) TaskOutputChunk(_ int, chunk []byte) { c.Write(chunk) }

// outcome waits for a task's end.
func (u *user) outcome(id int) outcome {
	u.awaitState(id, "done", "error", "cancelled", "timeout")
	task := must(u.FindTask(id))
	var output collector
	if err := task.EventOutput(&output); (err == nil) != (task.State() == "done") {
		u.t.Fatalf("task %d is %s, but the client reports %v", id, task.State(), err)
	}
	result := outcome{State: task.State(), Result: task.Result()}
	for line := range strings.Lines(output.String()) {
		e := parse[event](line)
		result.Events = append(result.Events, e)
		if e.Error != nil {
			result.Code, result.Message = e.Error.Code, e.Error.Message
		}
	}
	return result
}

// last is the outcome of the newest task.
func (f *fixture) last() outcome {
	tasks := f.Tasks()
	return f.admin.outcome(tasks[len(tasks)-1].ID)
}

func (f *fixture) stateOf(id int) string {
	tasks := f.Tasks()
	return tasks[slices.IndexFunc(tasks, func(t bosh.Task) bool { return t.ID == id })].State
}

func (f *fixture) awaitState(id int, states ...string) {
	f.t.Helper()
	sandboxtest.Eventually(f.t, func() error {
		if state := f.stateOf(id); !slices.Contains(states, state) {
			return fmt.Errorf("task %d is %s, want one of %v", id, state, states)
		}
		return nil
	})
}

// wantCode takes 0 for success.
func (o outcome) wantCode(t *testing.T, code int) outcome {
	t.Helper()
	if o.Code != code || (o.State == "done") != (code == 0) {
		t.Fatalf("task is %s with code %d (%s), want code %d", o.State, o.Code, o.Message, code)
	}
	return o
}

// answer is a response over plain HTTP, for what the official client cannot send or does not show.
type answer struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) request(token, method, target, body string, headers ...string) *http.Request {
	base, contentType := f.DirectorURL, "application/json"
	if strings.HasPrefix(target, "/oauth") {
		base = f.UAAURL
	} else if strings.HasPrefix(target, "/deployments") {
		contentType = "text/yaml"
	}
	request := must(http.NewRequestWithContext(f.t.Context(), method, base+target, strings.NewReader(body)))
	request.Header.Set("Content-Type", contentType)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	return request
}

func (f *fixture) send(request *http.Request) (answer, error) {
	response, err := f.http.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, string(body)}, err
}

func (f *fixture) callWith(token, method, target, body string, headers ...string) answer {
	return must(f.send(f.request(token, method, target, body, headers...)))
}

func (u *user) call(method, target, body string, headers ...string) answer {
	return u.callWith(u.token(), method, target, body, headers...)
}

func (f *fixture) grant(id, secret string, form url.Values) answer {
	form.Set("grant_type", "client_credentials")
	request := f.request("", "POST", "/oauth/token", form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
	request.SetBasicAuth(id, secret)
	return must(f.send(request))
}

func (a answer) want(t *testing.T, status int, fragment string) answer {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, fragment) {
		t.Fatalf("got %d %q, want %d with %q", a.status, a.body, status, fragment)
	}
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse[T any](source string) (value T) {
	err := json.Unmarshal([]byte(source), &value)
	return must(value, err)
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, fragment string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), fragment) {
		t.Fatalf("got error %v, want one with %q", err, fragment)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("(-want +got):\n%s", diff)
	}
}

func each[T, U any](values []T, pick func(T) U) []U {
	var picked []U
	for _, value := range values {
		picked = append(picked, pick(value))
	}
	return picked
}

func expect(condition bool) error {
	if !condition {
		return errors.New("the condition does not hold")
	}
	return nil
}
