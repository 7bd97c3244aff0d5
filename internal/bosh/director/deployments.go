package director

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
)

const contextHeader = "X-Bosh-Context-Id"

// Instance is one VM of a deployment.
type Instance struct {
	ID  string   `json:"id"`
	AZ  string   `json:"az"`
	IPs []string `json:"ips"`
}

// Deploy posts a manifest, and returns the task's id.
func (c *Client) Deploy(ctx context.Context, manifest, contextID string) (int64, error) {
	return c.post(ctx, request{http.MethodPost, "/deployments", http.Header{"Content-Type": {"text/yaml"}, contextHeader: {contextID}}, []byte(manifest)})
}

// DeleteDeployment posts an unforced deletion, and returns the task's id.
func (c *Client) DeleteDeployment(ctx context.Context, name, contextID string) (int64, error) {
	return c.post(ctx, request{method: http.MethodDelete, path: deploymentPath(name), header: http.Header{contextHeader: {contextID}}})
}

// Manifest returns what the Director has saved, which is empty until a deploy has got that far.
func (c *Client) Manifest(ctx context.Context, name string) (manifest string, exists bool, err error) {
	found, err := decode[struct {
		Manifest string `json:"manifest"`
	}](c.call(ctx, c.director, get(deploymentPath(name))))
	if errors.Is(err, ErrNotFound) {
		return "", false, nil
	}
	return found.Manifest, err == nil, err
}

// Instances starts no task. A deployment that does not exist has none.
func (c *Client) Instances(ctx context.Context, name string) ([]Instance, error) {
	instances, err := decode[[]Instance](c.call(ctx, c.director, get(deploymentPath(name)+"/instances")))
	return instances, ignoreNotFound(err)
}

// DeploymentsOf names a team's.
func (c *Client) DeploymentsOf(ctx context.Context, team string) ([]string, error) {
	listed, err := decode[[]struct {
		Name  string   `json:"name"`
		Teams []string `json:"teams"`
	}](c.call(ctx, c.director, get("/deployments")))
	var names []string
	for _, deployment := range listed {
		if slices.Contains(deployment.Teams, team) {
			names = append(names, deployment.Name)
		}
	}
	return names, err
}

func deploymentPath(name string) string { return "/deployments/" + url.PathEscape(name) }
