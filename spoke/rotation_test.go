package spoke

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

func TestTheSpokeFollowsItsRotatingToken(t *testing.T) {
	if testing.Short() {
		t.Skip("client-go reads a token file again only after most of a minute")
	}
	w := newWorld(t)
	w.join("helper")
	file := filepath.Join(t.TempDir(), "token")
	check(t, os.WriteFile(file, []byte(w.person("helper", "first").BearerToken), 0o600))
	token := w.invite("edge", false)
	config := w.config("edge", &token)
	config.Cluster = rest.AnonymousClientConfig(config.Cluster)
	config.Cluster.BearerTokenFile = file
	w.run(config)
	endpoint := w.awaitTunnel("edge")

	check(t, os.WriteFile(file, []byte(w.person("helper", "second").BearerToken), 0o600))
	sandboxtest.Eventually(t, func() error {
		if user, err := w.asHub(endpoint); err != nil || user != "system:serviceaccount:default:"+w.key("second").Name {
			return fmt.Errorf("the hub is %q, error %w", user, err)
		}
		return nil
	})
}
