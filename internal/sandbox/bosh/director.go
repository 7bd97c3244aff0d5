package bosh

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const (
	directorName    = "trellis-sandbox"
	directorVersion = "283.1.6 (00000000)"
	contextHeader   = "X-Bosh-Context-Id"
	maxContextID    = 64
)

type handler func(*call) (reply, error)

func (s *Server) directorRoutes() http.Handler {
	mux := http.NewServeMux()
	// A route without a permission checks the owner of what it finds.
	route := func(pattern string, allowed permission, handle handler) {
		mux.Handle(pattern, s.locked(func(c *call) reply { return s.authorized(c, allowed, handle) }))
	}
	mux.Handle("/", s.locked(noEndpoint))
	mux.Handle("GET /info", s.locked(s.info))
	route("GET /locks", onlyReaders, s.listLocks)

	route("POST /releases", adminsOr("bosh.releases.upload"), consuming("application/json", s.postRelease))
	route("GET /releases", readersOrTeams, s.listReleases)
	route("GET /releases/{name}", readersOrTeams, s.getRelease)
	route("DELETE /releases/{name}", onlyAdmins, s.deleteRelease)

	route("POST /stemcells", adminsOr("bosh.stemcells.upload"), consuming("application/json", s.postStemcell))
	route("GET /stemcells", readersOrTeams, s.listStemcells)
	route("DELETE /stemcells/{name}/{version}", onlyAdmins, s.deleteStemcell)

	route("POST /configs", anyTeamAdmin, consuming("application/json", s.postConfig))
	route("GET /configs", anyTeamMember, s.listConfigs)
	route("GET /configs/{id}", onlyReaders, s.getConfig)
	route("DELETE /configs", anyTeamAdmin, s.deleteConfig)

	route("POST /deployments", anyTeamAdmin, consuming("text/yaml", s.postDeployment))
	route("GET /deployments", readersOrTeams, s.listDeployments)
	route("GET /deployments/{name}", nil, s.onDeployment((*state).readers, s.getDeployment))
	route("GET /deployments/{name}/instances", nil, s.onDeployment((*state).readers, s.listInstances))
	route("DELETE /deployments/{name}", nil, s.onDeployment((*state).admins, s.deleteDeployment))

	route("GET /tasks", readersOrTeams, s.listTasks)
	route("GET /tasks/{id}", readersOrTeams, s.onTask(s.getTask))
	route("GET /tasks/{id}/output", nil, s.onTask(s.getOutput))
	route("DELETE /task/{id}", onlyAdmins, s.onTask(s.cancelTask))
	return mux
}

func (s *Server) authorized(c *call, allowed permission, handle handler) reply {
	var valid bool
	if c.token, valid = s.state.verify(bearer(c.Request)); !valid {
		return textReply(http.StatusUnauthorized, fmt.Sprintf("Not authorized: '%s'\n", c.URL.Path)).
			with("WWW-Authenticate", `Basic realm="BOSH Director"`)
	}
	if len(c.Header.Get(contextHeader)) > maxContextID {
		return errorReply(fail(codeContextIDTooLong, "%s cannot be more than %d characters in length", contextHeader, maxContextID))
	}
	if allowed != nil {
		if err := c.token.require(allowed(s.state, c.token)); err != nil {
			return errorReply(err)
		}
	}
	answer, err := handle(c)
	if err != nil {
		return errorReply(err)
	}
	return answer
}

func errorReply(err error) reply {
	known, ok := errors.AsType[*failure](err)
	if !ok {
		return reply{status: http.StatusInternalServerError}
	}
	return unlabelledJSON(known.status(), struct {
		Code        int    `json:"code"`
		Description string `json:"description"`
	}{known.Code, known.Message})
}

func noEndpoint(c *call) reply {
	return textReply(http.StatusNotFound, fmt.Sprintf("Endpoint '%s' not found.", c.URL.Path))
}

// consuming makes the content type part of a route.
func consuming(mediaType string, handle handler) handler {
	return func(c *call) (reply, error) {
		if !consumes(c, mediaType) {
			return noEndpoint(c), nil
		}
		return handle(c)
	}
}

func consumes(c *call, mediaType string) bool {
	sent, _, _ := strings.Cut(c.Header.Get("Content-Type"), ";")
	return sent == mediaType
}

type infoBody struct {
	Name           string  `json:"name"`
	UUID           string  `json:"uuid"`
	Version        string  `json:"version"`
	User           *string `json:"user"`
	CPI            string  `json:"cpi"`
	Authentication struct {
		Type    string `json:"type"`
		Options struct {
			URL  string   `json:"url"`
			URLs []string `json:"urls"`
		} `json:"options"`
	} `json:"user_authentication"`
	Features map[string]feature `json:"features"`
}

type feature struct {
	Status bool `json:"status"`
}

func (s *Server) info(c *call) reply {
	body := infoBody{
		Name: directorName, UUID: s.state.UUID, Version: directorVersion, CPI: "sandbox_cpi",
		Features: map[string]feature{"config_server": {true}, "local_dns": {true}, "snapshots": {false}},
	}
	if token, valid := s.state.verify(bearer(c.Request)); valid {
		body.User = &token.ClientID
	}
	body.Authentication.Type = "uaa"
	body.Authentication.Options.URL, body.Authentication.Options.URLs = s.UAAURL, []string{s.UAAURL}
	return jsonReply(http.StatusOK, body)
}
