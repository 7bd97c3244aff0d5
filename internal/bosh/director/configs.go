package director

import (
	"context"
	"net/http"
	"net/url"
)

// CloudConfig is the latest version of one.
type CloudConfig struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Content string `json:"content"`
	// Team is empty for a config that all teams share.
	Team string `json:"team"`
}

type configChange struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Content  string `json:"content"`
	Expected string `json:"expected_latest_id"`
}

// CloudConfigs lists those that the client can see, or the one with a name.
func (c *Client) CloudConfigs(ctx context.Context, name string) ([]CloudConfig, error) {
	query := url.Values{"type": {"cloud"}, "latest": {"true"}}
	if name != "" {
		query.Set("name", name)
	}
	return decode[[]CloudConfig](c.call(ctx, c.director, get("/configs?"+query.Encode())))
}

// KeepCloudConfig writes a config unless it has that content. One that the client cannot see gives ErrConflict or ErrScope.
func (c *Client) KeepCloudConfig(ctx context.Context, name, content string) error {
	found, err := c.CloudConfigs(ctx, name)
	if err != nil || len(found) > 0 && found[0].Content == content {
		return err
	}
	change := configChange{Type: "cloud", Name: name, Content: content, Expected: "0"}
	if len(found) > 0 {
		change.Expected = found[0].ID
	}
	_, err = c.call(ctx, c.director, withJSON(http.MethodPost, "/configs", change))
	return err
}

// DeleteCloudConfig succeeds if the client can see none of that name.
func (c *Client) DeleteCloudConfig(ctx context.Context, name string) error {
	if found, err := c.CloudConfigs(ctx, name); err != nil || len(found) == 0 {
		return err
	}
	_, err := c.call(ctx, c.director, request{method: http.MethodDelete, path: "/configs?" + url.Values{"type": {"cloud"}, "name": {name}}.Encode()})
	return ignoreNotFound(err)
}
