package director

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Client acts as one UAA client.
type Client struct {
	*Endpoint
	// ID is the UAA client's, and so the user of its tasks.
	ID     string
	secret string
}

// As returns a client with an identity.
func (e *Endpoint) As(id, secret string) *Client { return &Client{Endpoint: e, ID: id, secret: secret} }

type token struct {
	secret, bearer string
	scopes         []string
	renewAt        time.Time
}

// errNoToken marks a failure before the request itself was sent.
var errNoToken = errors.New("getting a token")

// LogIn gets a new token, which shows whether the secret is right, and returns its scopes.
func (c *Client) LogIn(ctx context.Context) ([]string, error) {
	t, err := c.renew(ctx)
	return t.scopes, err
}

func (c *Client) renew(ctx context.Context) (token, error) {
	asked := time.Now()
	basic := base64.StdEncoding.EncodeToString([]byte(url.QueryEscape(c.ID) + ":" + url.QueryEscape(c.secret)))
	granted, err := decode[struct {
		AccessToken string `json:"access_token"`
		ExpiresIn   int64  `json:"expires_in"`
		Scope       string `json:"scope"`
	}](c.uaa.send(ctx, request{http.MethodPost, "/oauth/token", http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}, "X-Cf-Encoded-Credentials": {"true"},
	}, []byte("grant_type=client_credentials")}, "Basic "+basic))
	if errors.Is(err, errToken) {
		return token{}, fmt.Errorf("%w: %w", errNoToken, ErrCredentials)
	}
	if refusal, refused := errors.AsType[*Refusal](err); refused {
		// Unwrapped, so that UAA's 404 is not taken for the Director's.
		return token{}, fmt.Errorf("%w: %s", errNoToken, refusal.Error())
	}
	if err != nil {
		return token{}, fmt.Errorf("%w: %w", errNoToken, err)
	}
	t := token{c.secret, "Bearer " + granted.AccessToken, strings.Fields(granted.Scope), asked.Add(time.Duration(granted.ExpiresIn) * time.Second / 2)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens[c.ID] = t
	return t, nil
}

// call renews a token at half its life. A refused token has had no effect, so that request alone is sent again.
func (c *Client) call(ctx context.Context, s server, r request) (response, error) {
	c.mu.Lock()
	held := c.tokens[c.ID]
	c.mu.Unlock()
	if held.secret == c.secret && time.Now().Before(held.renewAt) {
		if answer, err := s.send(ctx, r, held.bearer); !errors.Is(err, errToken) {
			return answer, err
		}
	}
	fresh, err := c.renew(ctx)
	if err != nil {
		return response{}, err
	}
	return s.send(ctx, r, fresh.bearer)
}
