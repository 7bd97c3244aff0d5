package bosh

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

const (
	clientCredentials    = "client_credentials"
	clientsAdmin         = "clients.admin"
	defaultTokenLifetime = 12 * time.Hour
)

func (s *Server) uaaRoutes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /oauth/token", s.locked(s.grantToken))
	mux.Handle("POST /oauth/clients", s.guarded("clients.write", s.createClient))
	mux.Handle("GET /oauth/clients/{id}", s.guarded("clients.read", s.onClient(s.getClient)))
	mux.Handle("PUT /oauth/clients/{id}", s.guarded("clients.write", s.onClient(s.updateClient)))
	mux.Handle("DELETE /oauth/clients/{id}", s.guarded("clients.write", s.onClient(s.deleteClient)))
	mux.Handle("PUT /oauth/clients/{id}/secret", s.guarded("clients.secret", s.onClient(s.changeSecret)))
	return mux
}

func oauthError(status int, kind, description string) reply {
	return jsonReply(status, map[string]string{"error": kind, "error_description": description})
}

// guarded admits tokens with a scope or clients.admin. Unlike the Director, UAA knows of deleted clients and changed secrets.
func (s *Server) guarded(scope string, handle func(*call) reply) http.Handler {
	return s.locked(func(c *call) reply {
		if bearer(c.Request) == "" {
			return oauthError(http.StatusUnauthorized, "unauthorized", "Full authentication is required to access this resource")
		}
		token, valid := s.state.verify(bearer(c.Request))
		if caller, exists := s.state.Clients[token.ClientID]; !valid || !exists || token.Revocation != s.state.revocation(caller) {
			return oauthError(http.StatusUnauthorized, "invalid_token", "The token expired, was revoked, or the token ID is incorrect.")
		}
		if !token.hasAny(scope, clientsAdmin) {
			return oauthError(http.StatusForbidden, "insufficient_scope", "Insufficient scope for this resource")
		}
		c.token = token
		return handle(c)
	})
}

func (s *state) revocation(c client) string { return s.signature(c.ID + "/" + c.Secret)[:8] }

type grantedToken struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int64  `json:"expires_in"`
	Scope       string `json:"scope"`
	ID          string `json:"jti"`
}

func (s *Server) grantToken(c *call) reply {
	form := c.URL.Query()
	if strings.HasPrefix(c.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ = url.ParseQuery(string(c.body) + "&" + c.URL.RawQuery)
	}
	id, secret := credentials(c.Request, form)
	caller, exists := s.state.Clients[id]
	if !exists || secret == "" || secret != caller.Secret {
		return oauthError(http.StatusUnauthorized, "invalid_client", "Bad credentials")
	}
	switch grant := form.Get("grant_type"); {
	case grant == "":
		return oauthError(http.StatusBadRequest, "invalid_request", "Missing grant type")
	case grant != clientCredentials || !slices.Contains(caller.Grants, grant):
		return oauthError(http.StatusUnauthorized, "invalid_client", "Unauthorized grant type")
	}
	scopes := strings.Fields(cmp.Or(form.Get("scope"), strings.Join(caller.Authorities, " ")))
	for _, scope := range scopes {
		if !slices.Contains(caller.Authorities, scope) {
			return oauthError(http.StatusBadRequest, "invalid_scope", "Invalid scope: "+scope)
		}
	}

	lifetime := cmp.Or(time.Duration(caller.Validity)*time.Second, defaultTokenLifetime)
	lifetime = min(lifetime, cmp.Or(s.faults.tokenLifetime, lifetime))
	now, seconds := time.Now().Unix(), int64(lifetime/time.Second)
	token := claims{
		ID: newUUID(), Subject: id, ClientID: id, GrantType: clientCredentials, Scopes: scopes, Issuer: s.UAAURL + "/oauth/token",
		// The extra second keeps a token from expiring before expires_in has passed.
		IssuedAt: now, ExpiresAt: now + seconds + 1, Revocation: s.state.revocation(caller),
	}
	return jsonReply(http.StatusOK, grantedToken{
		AccessToken: s.state.sign(token), TokenType: "bearer", ExpiresIn: seconds, Scope: strings.Join(scopes, " "), ID: token.ID,
	})
}

// credentials reads Basic credentials as form-encoded, so an unescaped plus is a space.
func credentials(r *http.Request, form url.Values) (id, secret string) {
	user, password, ok := r.BasicAuth()
	if !ok {
		return form.Get("client_id"), form.Get("client_secret")
	}
	id, _ = url.QueryUnescape(user)
	secret, _ = url.QueryUnescape(password)
	return id, secret
}
