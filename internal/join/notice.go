package join

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/pki"
	"github.com/trellis-hub/trellis/internal/shell"
)

// NoticeKey names the ConfigMap in which the hub says how to reach its gateway.
var NoticeKey = types.NamespacedName{Namespace: common.HubNamespace, Name: "trellis-gateway"}

// defaultChart is the spoke's chart, from the top of a checkout or of a release's archive.
const defaultChart = "./charts/trellis-spoke"

// ErrNoGateway means that no hub has published a notice.
var ErrNoGateway = errors.New("the hub has no gateway: start it with --gateway-addr and --gateway-url, or with the chart's gateway.enabled")

// Notice is what tokens and join commands are made from. None of it is secret.
type Notice struct {
	URL string
	// CA is in PEM.
	CA string
	// Chart and Image are the spoke's, and may be empty.
	Chart, Image string
}

// Data returns the notice as a ConfigMap holds it.
func (n Notice) Data() map[string]string {
	return map[string]string{"url": n.URL, "ca.crt": n.CA, "spokeChart": n.Chart, "spokeImage": n.Image}
}

// ReadNotice returns what the hub has published, or ErrNoGateway.
func ReadNotice(ctx context.Context, platform client.Reader) (Notice, error) {
	published := &corev1.ConfigMap{}
	if err := platform.Get(ctx, NoticeKey, published); apierrors.IsNotFound(err) {
		return Notice{}, ErrNoGateway
	} else if err != nil {
		return Notice{}, err
	}
	data := published.Data
	return Notice{URL: data["url"], CA: data["ca.crt"], Chart: data["spokeChart"], Image: data["spokeImage"]}, nil
}

// Invite makes a token, and changes the Shoot so that it accepts that token and no earlier token or key.
// The caller stores the Shoot.
func (n Notice) Invite(shoot *fleet.Shoot, expires time.Time) (Token, error) {
	token, err := n.Token(client.ObjectKeyFromObject(shoot), rand.Text()+rand.Text())
	if err != nil {
		return Token{}, err
	}
	shoot.Spec.Connection = fleet.Connection{Spoke: &fleet.SpokeConnection{}}
	delete(shoot.Annotations, fleet.AnnotationSpokeKey)
	if hashes := Spend(shoot); hashes != "" {
		metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, AnnotationSpent, hashes)
	}
	metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationJoinToken, token.Hash())
	metav1.SetMetaDataAnnotation(&shoot.ObjectMeta, fleet.AnnotationJoinExpires, expires.UTC().Format(time.RFC3339))
	return token, nil
}

// Token returns the token with a given secret.
func (n Notice) Token(shoot types.NamespacedName, secret string) (Token, error) {
	authority, err := cert.ParseCertsPEM([]byte(n.CA))
	if err != nil {
		return Token{}, fmt.Errorf("ConfigMap %s, key ca.crt: %w", NoticeKey, err)
	}
	return Token{Gateway: n.URL, CA: pki.Pin(authority[0]), Namespace: shoot.Namespace, Name: shoot.Name, Secret: secret}, nil
}

// Expiry returns when a Shoot's token ends. An annotation that does not parse has ended long ago.
func Expiry(shoot *fleet.Shoot) time.Time {
	expires, _ := time.Parse(time.RFC3339, shoot.Annotations[fleet.AnnotationJoinExpires])
	return expires
}

// Command returns the helm command that installs a spoke with a token.
func (n Notice) Command(token Token) string {
	words := []string{
		"helm", "upgrade", "--install", "trellis-spoke", cmp.Or(n.Chart, defaultChart), "--namespace", "trellis-spoke", "--create-namespace", "--wait",
		// A rejoin must not cost the site its own values, such as its proxy.
		"--reset-then-reuse-values",
	}
	set := func(key, value string) {
		if value != "" {
			words = append(words, "--set-string", key+"="+strings.NewReplacer(`\`, `\\`, ",", `\,`).Replace(value))
		}
	}
	repository, digest, _ := strings.Cut(n.Image, "@")
	tag := ""
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	set("image.repository", repository)
	set("image.tag", tag)
	set("image.digest", digest)
	set("joinToken", token.Encode())
	return shell.Join(words...)
}
