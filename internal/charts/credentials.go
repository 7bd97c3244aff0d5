package charts

import (
	"context"
	"errors"
	"slices"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
)

// dockerHub lists the names under which a Docker config may keep Docker Hub's login.
var dockerHub = []string{"docker.io", "registry-1.docker.io", "index.docker.io"}

// credential returns the login for host, which is empty if there is none.
func (s Source) credential(ctx context.Context, host string) (auth.Credential, error) {
	if s.Username != "" || s.Password != "" || len(s.DockerConfigJSON) == 0 {
		return auth.Credential{Username: s.Username, Password: s.Password}, nil
	}
	store, err := credentials.NewMemoryStoreFromDockerConfig(s.DockerConfigJSON)
	if err != nil {
		// The library's message may quote the login.
		return auth.EmptyCredential, errors.New(`the Docker config is malformed: expected {"auths": {"HOST": {"auth": "base64 of USER:PASSWORD"}}}`)
	}
	names := []string{host}
	if slices.Contains(dockerHub, host) {
		names = append(names, dockerHub...)
	}
	for _, name := range names {
		if found, err := store.Get(ctx, name); err != nil || found != auth.EmptyCredential {
			return found, err
		}
	}
	return auth.EmptyCredential, nil
}
