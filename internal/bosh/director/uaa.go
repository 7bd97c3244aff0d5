package director

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
)

// The Director checks tokens offline, so this is how long one outlives its client or its secret.
const teamTokenSeconds = 600

type uaaClient struct {
	ID            string   `json:"client_id"`
	Secret        string   `json:"client_secret,omitempty"`
	GrantTypes    []string `json:"authorized_grant_types"`
	Authorities   []string `json:"authorities"`
	TokenValidity int      `json:"access_token_validity"`
}

type secretChange struct {
	ID     string `json:"clientId"`
	Secret string `json:"secret"`
}

// teamScope is the only authority of a team's client.
func teamScope(team string) string { return "bosh.teams." + team + ".admin" }

// KeepTeamClient makes UAA have a client that is named after a team, with that team's scope alone, and a secret.
func (c *Client) KeepTeamClient(ctx context.Context, team, secret string) error {
	wanted := uaaClient{ID: team, GrantTypes: []string{"client_credentials"}, Authorities: []string{teamScope(team)}, TokenValidity: teamTokenSeconds}
	path := clientPath(team)
	found, err := decode[uaaClient](c.call(ctx, c.uaa, get(path)))
	switch {
	case errors.Is(err, ErrNotFound):
		wanted.Secret = secret
		_, err = c.call(ctx, c.uaa, withJSON(http.MethodPost, "/oauth/clients", wanted))
	case err == nil && (!slices.Equal(found.Authorities, wanted.Authorities) || !slices.Equal(found.GrantTypes, wanted.GrantTypes)):
		_, err = c.call(ctx, c.uaa, withJSON(http.MethodPut, path, wanted))
	}
	if err != nil {
		return err
	}
	member := c.As(team, secret)
	if _, err := member.LogIn(ctx); !errors.Is(err, ErrCredentials) {
		return err
	}
	if _, err := c.call(ctx, c.uaa, withJSON(http.MethodPut, path+"/secret", secretChange{team, secret})); err != nil {
		return err
	}
	_, err = member.LogIn(ctx)
	return err
}

// DeleteTeamClient succeeds if there is none.
func (c *Client) DeleteTeamClient(ctx context.Context, team string) error {
	c.mu.Lock()
	delete(c.tokens, team)
	c.mu.Unlock()
	_, err := c.call(ctx, c.uaa, request{method: http.MethodDelete, path: clientPath(team)})
	return ignoreNotFound(err)
}

func clientPath(id string) string { return "/oauth/clients/" + url.PathEscape(id) }
