package bosh

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

const tokenHeader = `{"alg":"HS256","kid":"key-1","typ":"JWT"}`

// claims are the payload of an access token.
type claims struct {
	ID        string   `json:"jti"`
	Subject   string   `json:"sub"`
	ClientID  string   `json:"client_id"`
	GrantType string   `json:"grant_type"`
	Scopes    []string `json:"scope"`
	Issuer    string   `json:"iss"`
	IssuedAt  int64    `json:"iat"`
	ExpiresAt int64    `json:"exp"`
	// Revocation ties a token to its client's secret. Only UAA can check it.
	Revocation string `json:"rev_sig"`
}

func (c claims) hasAny(scopes ...string) bool {
	return slices.ContainsFunc(scopes, func(scope string) bool { return slices.Contains(c.Scopes, scope) })
}

func (s *state) sign(payload claims) string {
	signed := base64.RawURLEncoding.EncodeToString([]byte(tokenHeader)) + "." + base64.RawURLEncoding.EncodeToString(encode(payload))
	return signed + "." + s.signature(signed)
}

func (s *state) signature(text string) string {
	mac := hmac.New(sha256.New, []byte(s.TokenKey))
	mac.Write([]byte(text))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// verify checks a token offline: by its signature and expiry alone.
func (s *state) verify(token string) (claims, bool) {
	dot := strings.LastIndex(token, ".")
	if dot < 0 || !hmac.Equal([]byte(token[dot+1:]), []byte(s.signature(token[:dot]))) {
		return claims{}, false
	}
	payload := unverifiedClaims(token)
	return payload, time.Now().Unix() < payload.ExpiresAt
}

// unverifiedClaims are empty for anything but a JWT.
func unverifiedClaims(token string) (payload claims) {
	if parts := strings.Split(token, "."); len(parts) == 3 {
		data, _ := base64.RawURLEncoding.DecodeString(parts[1])
		_ = json.Unmarshal(data, &payload)
	}
	return payload
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "bearer") {
		return token
	}
	return ""
}
