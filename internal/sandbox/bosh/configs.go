package bosh

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const cloudType = "cloud"

// Config is one version of a config.
type Config struct {
	ID int
	// Team is empty if the config is unowned.
	Type, Name, Team, Content string
	Created                   time.Time
}

func (c Config) teams() []string {
	if c.Team == "" {
		return nil
	}
	return []string{c.Team}
}

// newestVersions keeps at most so many of each config, and orders them by type, name and age.
func newestVersions(configs []Config, limit int) []Config {
	var kept []Config
	seen := map[[2]string]int{}
	for _, c := range slices.Backward(configs) {
		key := [2]string{c.Type, c.Name}
		if seen[key]++; seen[key] <= limit {
			kept = append(kept, c)
		}
	}
	slices.SortStableFunc(kept, func(a, b Config) int { return cmp.Or(strings.Compare(a.Type, b.Type), strings.Compare(a.Name, b.Name)) })
	return kept
}

// latestConfig has the ID 0 if there is none.
func (s *state) latestConfig(kind, name string) Config {
	for _, c := range slices.Backward(s.Configs) {
		if c.Type == kind && c.Name == name {
			return c
		}
	}
	return Config{}
}

// cloudConfigsFor picks by owner first, so a team's version still counts after another team has written a newer one.
func (s *state) cloudConfigsFor(teams []string) []Config {
	return newestVersions(slices.DeleteFunc(slices.Clone(s.Configs), func(c Config) bool {
		return c.Type != cloudType || c.Team != "" && !slices.Contains(teams, c.Team)
	}), 1)
}

func (s *state) addConfig(c Config) Config {
	s.LastConfig++
	c.ID, c.Created = s.LastConfig, time.Now().UTC().Truncate(time.Second)
	s.Configs = append(s.Configs, c)
	return c
}

func (s *state) removeConfig(kind, name string) {
	s.Configs = slices.DeleteFunc(s.Configs, func(c Config) bool { return c.Type == kind && c.Name == name })
}

func configIDs(configs []Config) []int {
	var ids []int
	for _, c := range configs {
		ids = append(ids, c.ID)
	}
	return ids
}

type configBody struct {
	Content string  `json:"content"`
	ID      string  `json:"id"`
	Type    string  `json:"type"`
	Name    string  `json:"name"`
	Team    *string `json:"team"`
	Created string  `json:"created_at"`
	Current bool    `json:"current"`
}

func (s *state) configBody(c Config) configBody {
	return configBody{
		Content: c.Content, ID: strconv.Itoa(c.ID), Type: c.Type, Name: c.Name, Team: orNull(c.Team),
		Created: c.Created.Format("2006-01-02 15:04:05 MST"), Current: s.latestConfig(c.Type, c.Name).ID == c.ID,
	}
}

func (s *Server) listConfigs(c *call) (reply, error) {
	query, limit := c.URL.Query(), 1
	switch latest := query.Get("latest"); {
	case query.Has("latest") && latest != "true" && latest != "false":
		return reply{}, fail(codeBadConfigRequest, "'latest' must be 'true' or 'false'")
	case query.Has("limit"):
		if limit, _ = strconv.Atoi(query.Get("limit")); limit < 1 {
			return reply{}, fail(codeBadConfigRequest, "'limit' must be larger than zero")
		}
	case latest == "false":
		limit = math.MaxInt
	}
	bodies := []configBody{}
	for _, config := range newestVersions(s.state.Configs, limit) {
		wanted := (!query.Has("type") || query.Get("type") == config.Type) && (!query.Has("name") || query.Get("name") == config.Name)
		if wanted && c.token.hasAny(s.state.readers(config.teams()...)...) {
			bodies = append(bodies, s.state.configBody(config))
		}
	}
	return unlabelledJSON(http.StatusOK, bodies), nil
}

func (s *Server) getConfig(c *call) (reply, error) {
	for _, config := range s.state.Configs {
		if strconv.Itoa(config.ID) == c.PathValue("id") {
			return unlabelledJSON(http.StatusOK, s.state.configBody(config)), nil
		}
	}
	return reply{}, fail(codeConfigNotFound, "Config %s not found", c.PathValue("id"))
}

func (s *Server) postConfig(c *call) (reply, error) {
	var body struct {
		Type     string          `json:"type"`
		Name     string          `json:"name"`
		Content  string          `json:"content"`
		Expected json.RawMessage `json:"expected_latest_id"`
	}
	if err := json.Unmarshal(c.body, &body); err != nil {
		return reply{}, fail(codeInvalidJSON, "Invalid JSON request body: %v", err)
	}
	if err := requireTypeAndName(body.Type, body.Name); err != nil {
		return reply{}, err
	}
	if _, isMap, err := parseYAML(body.Content); err != nil {
		return reply{}, fail(codeBadConfig, "Config must be valid YAML: %v", err)
	} else if !isMap {
		return reply{}, fail(codeBadConfig, "YAML hash expected")
	}

	// The id is compared before the owner.
	latest := s.state.latestConfig(body.Type, body.Name)
	id, expected := strconv.Itoa(latest.ID), cmp.Or(string(body.Expected), "null")
	if expected != "null" && strings.Trim(expected, `"`) != id {
		return unlabelledJSON(http.StatusPreconditionFailed, map[string]string{
			"latest_id": id, "expected_latest_id": strings.Trim(expected, `"`),
			"description": fmt.Sprintf("Latest Id: '%s' does not match expected latest id", id),
		}), nil
	}
	if latest.ID != 0 {
		if err := c.token.require(s.state.admins(latest.teams()...)); err != nil {
			return reply{}, err
		}
	}
	if latest.Content != body.Content {
		latest = s.state.addConfig(Config{Type: body.Type, Name: body.Name, Content: body.Content, Team: cmp.Or(c.token.teams("admin")...)})
	}
	return unlabelledJSON(http.StatusCreated, s.state.configBody(latest)), nil
}

func (s *Server) deleteConfig(c *call) (reply, error) {
	kind, name := c.URL.Query().Get("type"), c.URL.Query().Get("name")
	if err := requireTypeAndName(kind, name); err != nil {
		return reply{}, err
	}
	latest := s.state.latestConfig(kind, name)
	if latest.ID == 0 {
		return noEndpoint(c), nil // Sinatra gives this body to every bare 404.
	}
	if err := c.token.require(s.state.admins(latest.teams()...)); err != nil {
		return reply{}, err
	}
	s.state.removeConfig(kind, name)
	return reply{status: http.StatusNoContent}, nil
}

func requireTypeAndName(kind, name string) error {
	switch {
	case kind == "":
		return fail(codeBadConfigRequest, "'type' is required")
	case name == "":
		return fail(codeBadConfigRequest, "'name' is required")
	}
	return nil
}
