package bosh_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/cloudfoundry/bosh-cli/v7/director"
	"github.com/cloudfoundry/bosh-cli/v7/uaa"

	"github.com/trellis-hub/trellis/internal/sandbox/bosh"
	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

const teamClient = `{"client_id": "a", "client_secret": "one", "authorized_grant_types": ["client_credentials"],
	"authorities": ["bosh.teams.a.admin"], "access_token_validity": 120}`

func TestTokens(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	token := f.admin.token()
	equal(t, must(uaa.NewTokenInfoFromValue(token)).Scopes, []string{"bosh.admin", "clients.admin"})
	f.grant(f.AdminClient, f.AdminSecret, url.Values{}).want(t, 200, `"expires_in":43200,"scope":"bosh.admin clients.admin"`)
	f.grant(f.AdminClient, f.AdminSecret, url.Values{"scope": {"bosh.admin"}}).want(t, 200, `"scope":"bosh.admin"`)
	f.grant(f.AdminClient, f.AdminSecret, url.Values{"scope": {"bosh.read"}}).want(t, 400, "invalid_scope")
	_, err := f.login(f.AdminClient, "wrong").uaa.ClientCredentialsGrant()
	wantError(t, err, "401")

	f.SetSecret("plus", "a+b")
	f.grant("plus", "a+b", url.Values{}).want(t, 401, "Bad credentials")
	f.grant("plus", url.QueryEscape("a+b"), url.Values{}).want(t, 200, "")

	f.callWith("", "GET", "/info", "").want(t, 200, `"user":null`)
	f.callWith("", "GET", "/tasks", "").want(t, 401, "Not authorized: '/tasks'")
	own, other := strings.Split(f.team("a").token(), "."), strings.Split(token, ".")
	f.callWith(own[0]+"."+other[1]+"."+own[2], "GET", "/tasks", "").want(t, 401, "Not authorized")
}

func TestTokenExpiry(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	token := f.admin.token()
	must(f.admin.Releases())
	f.ExpireTokens()
	f.callWith(token, "GET", "/releases", "").want(t, 401, "Not authorized")
	f.callWith(token, "GET", "/oauth/clients/admin", "").want(t, 401, "invalid_token")
	must(f.admin.Releases()) // The client fetches a new one.

	f.SetTokenLifetime(time.Second)
	f.grant(f.AdminClient, f.AdminSecret, url.Values{}).want(t, 200, `"expires_in":1,`)
	token = f.admin.token()
	sandboxtest.Eventually(t, func() error { return expect(f.callWith(token, "GET", "/releases", "").status == 401) })
}

func TestClients(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	f.admin.call("GET", "/oauth/clients/a", "").want(t, 404, "")
	f.admin.call("POST", "/oauth/clients", teamClient).want(t, 201, "")
	f.admin.call("POST", "/oauth/clients", teamClient).want(t, 409, "already exists")
	f.admin.call("POST", "/oauth/clients", edited(teamClient, `"a"`, `"a/b"`)).want(t, 400, "Not allowed characters")
	f.admin.call("POST", "/oauth/clients", edited(teamClient, `"a"`, `"`+strings.Repeat("x", 256)+`"`)).want(t, 400, "")
	f.admin.call("POST", "/oauth/clients", edited(teamClient, `"one"`, `""`)).want(t, 400, "secret is required")
	equal(t, strings.Contains(f.admin.call("GET", "/oauth/clients/a", "").want(t, 200, "bosh.teams.a.admin").body, "secret"), false)
	f.grant("a", "one", url.Values{}).want(t, 200, `"expires_in":120,`)

	f.admin.call("PUT", "/oauth/clients/a", edited(teamClient, "one", "ignored", "bosh.teams.a.admin", "bosh.read")).want(t, 200, "")
	equal(t, f.Clients()[0], bosh.Client{ID: "a", Secret: "one", Authorities: []string{"bosh.read"}})
	token := f.login("a", "one").token()
	f.admin.call("PUT", "/oauth/clients/a/secret", `{"clientId": "a", "secret": "two"}`).want(t, 200, "")
	f.grant("a", "one", url.Values{}).want(t, 401, "")
	f.grant("a", "two", url.Values{}).want(t, 200, "")

	f.RemoveClient("a")
	f.admin.call("DELETE", "/oauth/clients/a", "").want(t, 404, "")
	f.callWith(token, "GET", "/releases", "").want(t, 200, "[]")
	f.callWith(token, "GET", "/oauth/clients/admin", "").want(t, 401, "invalid_token")
}

func TestWhoMayGrant(t *testing.T) {
	t.Parallel()
	f := start(t, bosh.Options{})
	f.with("bosh.admin").call("POST", "/oauth/clients", teamClient).want(t, 403, "insufficient_scope")
	writer := f.with("clients.write", "clients.secret")
	writer.call("POST", "/oauth/clients", teamClient).want(t, 400, "not an allowed authority")
	writer.call("POST", "/oauth/clients", edited(teamClient, "bosh.teams.a.admin", "uaa.none")).want(t, 201, "")
	writer.call("GET", "/oauth/clients/a", "").want(t, 403, "")
	writer.call("PUT", "/oauth/clients/a/secret", `{"secret": "two"}`).want(t, 400, "another client's secret")
}

func TestDirectorScopes(t *testing.T) {
	t.Parallel()
	f := ready(t)
	f.team("a").deploy(baseManifest).wantCode(t, 0)
	f.admin.call("POST", "/releases", "{}").want(t, 302, "")
	f.SetUUID("here")
	t.Cleanup(f.HoldQueue())
	const owner, other, teamReader, reader = "bosh.teams.a.admin", "bosh.teams.b.admin", "bosh.teams.a.read", "bosh.read"
	everyone := []string{"bosh.here.admin", "bosh.there.admin", reader, owner, teamReader, other, "bosh.teams.a.b.admin", "bosh.releases.upload", "bosh.stemcells.upload"}
	tokens := each(everyone, func(scope string) string { return f.with(scope).token() })

	for _, row := range []struct {
		method, target, body string
		besidesAdmins        []string
	}{
		{"GET", "/releases", "", []string{reader, owner, other}},
		{"GET", "/stemcells", "", []string{reader, owner, other}},
		{"POST", "/releases", "{}", []string{"bosh.releases.upload"}},
		{"POST", "/stemcells", "{}", []string{"bosh.stemcells.upload"}},
		{"DELETE", "/releases/zookeeper", "", nil},
		{"DELETE", "/stemcells/jammy/1.5", "", nil},
		{"GET", "/locks", "", []string{reader}},
		{"GET", "/configs", "", []string{reader, owner, teamReader, other}},
		{"POST", "/configs", `{"type": "cloud", "name": "network", "content": "{}"}`, nil},
		{"POST", "/deployments", baseManifest, []string{owner}},
		{"GET", "/deployments/zk", "", []string{reader, owner, teamReader}},
		{"GET", "/deployments/zk/instances", "", []string{reader, owner, teamReader}},
		{"DELETE", "/deployments/zk", "", []string{owner}},
		{"GET", "/tasks/1", "", []string{reader, owner}},
		{"GET", "/tasks/1/output?type=event", "", []string{reader, owner, teamReader}},
		{"GET", "/tasks/1/output?type=debug", "", []string{owner}},
		{"GET", "/tasks/2", "", []string{reader}},
		{"DELETE", "/task/1", "", nil},
	} {
		admitted := []string{row.method, row.target}
		for i, scope := range everyone {
			if answer := f.callWith(tokens[i], row.method, row.target, row.body); answer.status == 401 {
				answer.want(t, 401, `"code":600000`)
			} else {
				admitted = append(admitted, scope)
			}
		}
		equal(t, admitted, append([]string{row.method, row.target, "bosh.here.admin"}, row.besidesAdmins...))
	}
}

func TestTeamsSeeOnlyTheirOwn(t *testing.T) {
	t.Parallel()
	f := ready(t)
	a, b := f.team("a"), f.team("b")
	must(a.UpdateConfig("cloud", "mine", "", []byte("{}")))
	a.deploy(baseManifest).wantCode(t, 0)
	f.admin.deploy(baseManifest).wantCode(t, 0)

	equal(t, each(must(a.RecentTasks(10, director.TasksFilter{})), director.Task.ID), []int{2, 1})
	equal(t, each(must(a.ListConfigs(1, director.ConfigsFilter{})), func(c director.Config) string { return c.Name }), []string{"mine"})
	equal(t, len(must(b.Deployments())), 0)
	equal(t, len(must(b.RecentTasks(10, director.TasksFilter{Deployment: "zk"}))), 0)
	equal(t, len(must(b.ListConfigs(1, director.ConfigsFilter{}))), 0)
	_, err := b.DeleteConfig("cloud", "mine")
	wantError(t, err, "600000")
	b.call("GET", "/deployments/absent", "").want(t, 404, `"code":70000`)
	b.call("POST", "/deployments", manifest("name: zk", "name: Z.K")).want(t, 400, `"code":190009`)
}
