package kubeconfig

import (
	"encoding/base64"
	"slices"
	"testing"
	"time"

	"github.com/trellis-hub/trellis/internal/pki"
)

func TestLifetimes(t *testing.T) {
	jwt := func(claims string) Credential {
		return Credential{Token: "e30." + base64.RawURLEncoding.EncodeToString([]byte(claims)) + ".c2ln\n"}
	}
	older, olderErr := pki.NewAuthority(time.Now().Add(-time.Hour))
	newer, newerErr := pki.NewAuthority(time.Now())
	if olderErr != nil || newerErr != nil {
		t.Fatal(olderErr, newerErr)
	}
	both := pki.EncodeCertificates(newer.Root(), older.Root())

	for why, c := range map[string]struct {
		Credential
		want []Lifetime
	}{
		"a bound token":                     {jwt(`{"iat":100,"exp":200.5}`), []Lifetime{{PartToken, time.Unix(100, 0), time.Unix(200, 0)}}},
		"a token need not say its start":    {jwt(`{"exp":200}`), []Lifetime{{Part: PartToken, End: time.Unix(200, 0)}}},
		"a legacy token never ends":         {jwt(`{"sub":"a"}`), nil},
		"an absurd end must not wrap round": {jwt(`{"exp":1e300}`), nil},
		"claims that are not JSON":          {jwt(`exp`), nil},
		"an opaque token":                   {Credential{Token: "abcdef.0123456789abcdef"}, nil},
		"a chain ends with its first link":  {Credential{Certificate: both}, []Lifetime{{PartCertificate, older.Root().NotBefore, older.Root().NotAfter}}},
		"a bundle ends with its last CA":    {Credential{Authority: both}, []Lifetime{{PartAuthority, newer.Root().NotBefore, newer.Root().NotAfter}}},
		"a damaged certificate":             {Credential{Certificate: []byte("-----BEGIN")}, nil},
	} {
		if got := c.Lifetimes(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", why, got, c.want)
		}
	}
}
