package pki

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	edge  = types.NamespacedName{Namespace: "sites", Name: "edge"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func chainOf(serving *tls.Certificate) (chain []*x509.Certificate) {
	for _, der := range serving.Certificate {
		chain = append(chain, must(x509.ParseCertificate(der)))
	}
	return chain
}

func certify(a *Authority, now time.Time) *x509.Certificate {
	return must(a.Certify(must(ParseRequest(must(NewRequest(must(NewKey()))))), edge, now))
}

func TestEveryEarlierAuthorityVouchesForTheLatest(t *testing.T) {
	now, all := epoch, []*Authority{must(NewAuthority(epoch))}
	for range 5 {
		now = now.Add(RotationAge)
		// Through the Secret's format, as after a restart.
		all = append(all, must(DecodeAuthority(must(must(all[len(all)-1].Successor(now)).Encode()))))
	}
	latest := all[len(all)-1]
	chain := chainOf(must(latest.Serving("gateway.example.org", now)))
	for i, earlier := range all {
		if signer, err := VerifyGateway(chain, Pin(earlier.Root()), now); err != nil || signer != Pin(latest.Root()) {
			t.Errorf("a spoke that pins authority %d: signer %s, error %v", i, signer, err)
		}
		options := x509.VerifyOptions{DNSName: "gateway.example.org", Roots: pool(earlier.Root()), Intermediates: pool(chain[1:]...), CurrentTime: now}
		if _, err := chain[0].Verify(options); err != nil {
			t.Errorf("a kubeconfig with authority %d: %v", i, err)
		}
	}
	if _, err := VerifyGateway(chainOf(must(all[0].Serving("h", now))), Pin(latest.Root()), now); !errors.Is(err, ErrOtherAuthority) {
		t.Errorf("a spoke that has moved its pin still trusts the first key: %v", err)
	}
}

func TestLineageIsBounded(t *testing.T) {
	a := must(NewAuthority(epoch))
	for range maxLineage + 3 {
		a = must(a.Successor(epoch))
	}
	if len(a.lineage) != maxLineage {
		t.Fatalf("the lineage has %d certificates", len(a.lineage))
	}
	if _, err := VerifyGateway(chainOf(must(a.Serving("h", epoch))), Pin(a.lineage[maxLineage-1]), epoch); err != nil {
		t.Errorf("the oldest that is kept no longer vouches: %v", err)
	}
}

func TestNobodyElsePassesForTheGateway(t *testing.T) {
	ours, theirs := must(NewAuthority(epoch)), must(NewAuthority(epoch))
	genuine, foreign := chainOf(must(ours.Serving("h", epoch))), chainOf(must(theirs.Serving("h", epoch)))
	for why, chain := range map[string][]*x509.Certificate{
		"another hub":                        foreign,
		"another hub that appends our CA":    append(foreign, ours.Root()),
		"a spoke with its own certificate":   {certify(ours, epoch), ours.Root()},
		"the CA's certificate as its own":    {ours.Root()},
		"a gateway that leaves the CA out":   genuine[:1],
		"a server that sends no chain":       nil,
		"a certificate that has had its day": chainOf(must(ours.Serving("h", epoch.Add(-servingLifetime-time.Hour)))),
	} {
		if _, err := VerifyGateway(chain, Pin(ours.Root()), epoch); err == nil {
			t.Errorf("%s passes", why)
		}
	}
}

func TestSpokeCertificates(t *testing.T) {
	first := must(NewAuthority(epoch))
	certificate, second := certify(first, epoch), must(first.Successor(epoch))
	if err := second.VerifySpoke(certificate, epoch.Add(day)); err != nil {
		t.Errorf("a rotation ends a certificate: %v", err)
	}
	if second.VerifySpoke(certificate, epoch.Add(spokeLifetime+time.Second)) == nil {
		t.Error("an expired certificate passes")
	}
	if must(NewAuthority(epoch)).VerifySpoke(certificate, epoch) == nil {
		t.Error("another hub's certificate passes")
	}
	if !IsFor(certificate, edge) || IsFor(certificate, types.NamespacedName{Namespace: "other", Name: edge.Name}) {
		t.Errorf("the certificate names %v", certificate.URIs)
	}
	if want := epoch.Add(15 * day); !HalfLife(certificate).Equal(want) {
		t.Errorf("it is renewed at %s, want %s", HalfLife(certificate), want)
	}
}

func TestARequestMustBeSignedByItsKey(t *testing.T) {
	der := must(NewRequest(must(NewKey())))
	der[len(der)-1]++
	if _, err := ParseRequest(der); err == nil || !strings.Contains(err.Error(), "not signed by its key") {
		t.Errorf("error %v", err)
	}
}

func TestADamagedAuthorityNamesItsKey(t *testing.T) {
	other := must(must(NewAuthority(epoch)).Encode())
	for _, name := range []string{keyKey, rootKey, lineageKey} {
		for _, content := range [][]byte{nil, []byte("text"), other[name]} {
			data := must(must(NewAuthority(epoch)).Encode())
			data[name] = content
			if _, err := DecodeAuthority(data); err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%s = %.10q: error %v", name, content, err)
			}
		}
	}
}
