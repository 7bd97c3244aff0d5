package bosh

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const (
	maxClientID = 255
	noAuthority = "uaa.none"
)

var grantTypes = []string{clientCredentials, "authorization_code", "implicit", "password", "refresh_token"}

// client is a UAA client, as stored and as sent.
type client struct {
	ID          string   `json:"client_id"`
	Name        string   `json:"name,omitempty"`
	Secret      string   `json:"client_secret,omitempty"`
	Grants      []string `json:"authorized_grant_types"`
	Scopes      []string `json:"scope"`
	Authorities []string `json:"authorities"`
	// Validity is in seconds.
	Validity int `json:"access_token_validity,omitempty"`
}

func (c client) reply(status int) reply {
	c.Secret = ""
	return jsonReply(status, c)
}

func invalidClient(description string) reply {
	return oauthError(http.StatusBadRequest, "invalid_client", description)
}

func (s *Server) onClient(handle func(*call, client) reply) func(*call) reply {
	return func(c *call) reply {
		stored, exists := s.state.Clients[c.PathValue("id")]
		if !exists {
			return reply{status: http.StatusNotFound}
		}
		return handle(c, stored)
	}
}

func (s *Server) getClient(_ *call, stored client) reply { return stored.reply(http.StatusOK) }

func (s *Server) createClient(c *call) reply {
	wanted, objection := readClient(c)
	switch {
	case objection != "":
		return invalidClient(objection)
	case wanted.ID == "uaa":
		return invalidClient("Not allowed: uaa is a reserved client_id")
	case strings.ContainsAny(wanted.ID, `/\`):
		return invalidClient("Not allowed characters: " + wanted.ID + ` must not contain any of [/, \]`)
	case slices.Contains(wanted.Grants, clientCredentials) && strings.TrimSpace(wanted.Secret) == "":
		return invalidClient("Client secret is required for client_credentials grant type")
	}
	if _, exists := s.state.Clients[wanted.ID]; exists {
		return oauthError(http.StatusConflict, "invalid_client", "Client already exists: "+wanted.ID)
	}
	s.state.Clients[wanted.ID] = wanted
	return wanted.reply(http.StatusCreated)
}

// updateClient ignores a secret in the body.
func (s *Server) updateClient(c *call, stored client) reply {
	wanted, objection := readClient(c)
	if objection != "" {
		return invalidClient(objection)
	}
	if wanted.ID != stored.ID {
		return invalidClient(fmt.Sprintf("The client id (%s) does not match the URL (%s)", wanted.ID, stored.ID))
	}
	wanted.Secret = stored.Secret
	s.state.Clients[wanted.ID] = wanted
	return wanted.reply(http.StatusOK)
}

func (s *Server) deleteClient(_ *call, stored client) reply {
	delete(s.state.Clients, stored.ID)
	return stored.reply(http.StatusOK)
}

func (s *Server) changeSecret(c *call, stored client) reply {
	var change struct {
		Secret    string `json:"secret"`
		OldSecret string `json:"oldSecret"`
	}
	if err := json.Unmarshal(c.body, &change); err != nil || !consumes(c, "application/json") {
		return invalidClient("The body must be JSON")
	}
	if !c.token.hasAny(clientsAdmin, "uaa.admin") {
		if c.token.ClientID != stored.ID {
			return invalidClient("Bad request. Not permitted to change another client's secret")
		}
		if change.OldSecret != stored.Secret {
			return invalidClient("Previous secret is required and must be valid")
		}
	}
	stored.Secret = change.Secret
	s.state.Clients[stored.ID] = stored
	return jsonReply(http.StatusOK, map[string]string{"status": "ok", "message": "secret updated"})
}

// readClient returns the client in a request's body, or what is wrong with it.
func readClient(c *call) (wanted client, objection string) {
	if err := json.Unmarshal(c.body, &wanted); err != nil || !consumes(c, "application/json") {
		return wanted, "The body must be JSON"
	}
	if wanted.ID == "" || len(wanted.ID) > maxClientID {
		return wanted, fmt.Sprintf("Client ID must have 1 to %d characters", maxClientID)
	}
	if len(wanted.Grants) == 0 {
		return wanted, fmt.Sprintf("An authorized grant type must be provided. Must be one of: %v", grantTypes)
	}
	for _, grant := range wanted.Grants {
		if !slices.Contains(grantTypes, grant) {
			return wanted, fmt.Sprintf("%s is not an allowed grant type. Must be one of: %v", grant, grantTypes)
		}
	}
	for _, authority := range wanted.Authorities {
		if authority != noAuthority && authority != "uaa.resource" && !c.token.hasAny(clientsAdmin, "uaa.admin") {
			return wanted, fmt.Sprintf("%s is not an allowed authority for caller=%s. Must be one of: [uaa.resource, uaa.none]", authority, c.token.ClientID)
		}
	}
	if len(wanted.Authorities) == 0 {
		wanted.Authorities = []string{noAuthority}
	}
	if len(wanted.Scopes) == 0 {
		wanted.Scopes = []string{noAuthority}
	}
	return wanted, ""
}
