package harness

import (
	"crypto/ecdsa"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"k8s.io/client-go/util/keyutil"
)

// ExpiredToken returns a token that the cluster has signed, and that ended an hour ago. A real one would last ten minutes.
func (c *Cluster) ExpiredToken(t testing.TB) string {
	t.Helper()
	key, err := keyutil.PrivateKeyFromFile(c.SigningKeyPath())
	Check(t, err)
	encode := base64.RawURLEncoding.EncodeToString
	claims := fmt.Appendf(nil, `{"iss":%[1]q,"aud":[%[1]q],"sub":"system:serviceaccount:default:default","exp":%d}`,
		"https://kubernetes.default.svc.cluster.local", time.Now().Add(-time.Hour).Unix())
	signed := encode([]byte(`{"alg":"ES256"}`)) + "." + encode(claims)
	sum := sha256.Sum256([]byte(signed))
	r, s, err := ecdsa.Sign(rand.Reader, key.(*ecdsa.PrivateKey), sum[:])
	Check(t, err)
	return signed + "." + encode(append(r.FillBytes(make([]byte, 32)), s.FillBytes(make([]byte, 32))...))
}
