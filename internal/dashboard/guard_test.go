package dashboard

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/time/rate"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/client-go/util/cert"
)

func TestOnlyLoopbackNeedsNoToken(t *testing.T) {
	for address, want := range map[string]bool{
		"127.0.0.1:8082": false, "127.8.9.10:1": false, "[::1]:8082": false,
		"0.0.0.0:8082": true, "[::]:8082": true, "192.0.2.1:8082": true, "[2001:db8::1]:8082": true,
	} {
		if have := needsToken(net.TCPAddrFromAddrPort(netip.MustParseAddrPort(address))); have != want {
			t.Errorf("needsToken(%s) is %t", address, have)
		}
	}
}

func TestWithoutATokenOnlyLocalNamesAreAnswered(t *testing.T) {
	s := start(t, Options{})
	for host, isLocal := range map[string]bool{
		"localhost": true, "LocalHost:9999": true, "127.0.0.1:1": true, "[::1]:8082": true,
		"rebound.example": false, "localhost.example:8082": false, "127.0.0.1.example": false, "192.0.2.1:8082": false, "0.0.0.0:8082": false,
	} {
		for _, path := range []string{"/", "/assets/main.js"} {
			answer := s.with("Host", host).get(t, path)
			if want := map[bool]int{true: http.StatusOK, false: http.StatusMisdirectedRequest}[isLocal]; answer.status != want {
				t.Errorf("%s as %s gives %d, want %d", path, host, answer.status, want)
			}
			if !isLocal {
				answer.lacks(t, "prod-2")
			}
		}
	}
}

func TestPagesAreReadOnlyAndSealed(t *testing.T) {
	s := start(t, Options{})
	for _, path := range allPages {
		for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			if answer := s.ask(t, method, path); answer.status != http.StatusMethodNotAllowed {
				t.Errorf("%s %s gives %d", method, path, answer.status)
			}
		}
		header := s.get(t, path).header
		if policy := header.Get("Content-Security-Policy"); !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") || header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
}

func TestATokenIsNeededAndChecked(t *testing.T) {
	s, viewer := start(t, Options{RequireToken: true}), newAccount(t, "viewer", "*")
	signedIn := s.with("Authorization", "Bearer "+viewer.token).with("Host", "trellis.example.org")
	for _, path := range allPages {
		version := signedIn.await(t, path, http.StatusOK, "user", "system:serviceaccount:default:viewer").header.Get("ETag")
		for _, stranger := range []site{s, s.with("If-None-Match", version), s.with("Authorization", "Basic "+viewer.token), s.with("Cookie", "token="+viewer.token)} {
			stranger.await(t, path, http.StatusUnauthorized, "main", "Sign in").lacks(t, "prod-2", "dev-1", "web", viewer.token)
		}
		s.with("Authorization", "Bearer wrong").await(t, path, http.StatusUnauthorized, "main", "does not accept this token")
	}

	viewer.mayList(t, "pods")
	signedIn.await(t, "/", http.StatusForbidden, "main", "system:serviceaccount:default:viewer may not list shoots.fleet.trellis.dev across the cluster")
}

func TestEachPageShowsOnlyWhatItsCallerMayList(t *testing.T) {
	everything := []string{
		"shoots", "accessrequests", "events", "shootclasses", "providerconfigs", "backupbuckets", "backupentries",
		"controllerregistrations", "controllerdeployments", "controllerinstallations", "deploymentrevisions", "rollouts",
	}
	viewer := newAccount(t, "narrow", everything...)
	s := start(t, Options{RequireToken: true}).with("Authorization", "Bearer "+viewer.token)
	s.callers.reviews.SetLimit(rate.Inf)
	const shoot = "/shoots/default/prod-2"
	for _, row := range []struct {
		without, path string
		status        int
		hidden        string
	}{
		{"shoots", "/", http.StatusForbidden, "prod-2"},
		{"controllerinstallations", "/", http.StatusForbidden, "1.8.0"},
		{"controllerregistrations", "/rollouts", http.StatusForbidden, "2.0.0"},
		{"rollouts", "/rollouts/web", http.StatusForbidden, "web-bad"},
		{"controllerinstallations", shoot, http.StatusForbidden, "1.8.0"},
		{"accessrequests", shoot, http.StatusOK, "pipeline"},
		{"events", shoot, http.StatusOK, "it answers"},
		{"controllerregistrations", "/approvals", http.StatusOK, "--wave"},
	} {
		viewer.mayList(t, everything...)
		s.await(t, row.path, http.StatusOK, "main", row.hidden)
		viewer.mayList(t, slices.DeleteFunc(slices.Clone(everything), func(resource string) bool { return resource == row.without })...)
		s.await(t, row.path, row.status, "main", "may not list "+row.without).lacks(t, row.hidden, "Nothing waits", "There are none", "granted nobody")
	}
}

func TestAVerdictSaysWhatItLeavesOut(t *testing.T) {
	viewer := newAccount(t, "partial", "shoots", "backupbuckets", "backupentries", "controllerregistrations", "controllerdeployments", "controllerinstallations")
	s := start(t, Options{RequireToken: true}).with("Authorization", "Bearer "+viewer.token)
	s.await(t, "/?labels=env%3Ddev", http.StatusOK, "summary", "as far as you may see", "may not list providerconfigs", "may not list rollouts")
}

func TestRightsInOneNamespaceOpenItsShoots(t *testing.T) {
	viewer := newAccount(t, "local", "controllerregistrations", "controllerdeployments", "deploymentrevisions")
	add(t, &rbacv1.Role{ObjectMeta: named("local"), Rules: []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: []string{"*"}, Verbs: []string{"list"}}}},
		&rbacv1.RoleBinding{
			ObjectMeta: named("local"), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "local"},
			Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "default", Name: "local"}},
		})
	s := start(t, Options{RequireToken: true}).with("Authorization", "Bearer "+viewer.token)
	s.await(t, "/shoots/default/prod-2", http.StatusOK, "main", "dns Failed", "pipeline", "it answers")
	s.await(t, "/shoots/other/prod-2", http.StatusForbidden, "main", "in namespace other")
	s.await(t, "/", http.StatusForbidden, "main", "across the cluster")
}

func TestGuessingTokensIsSlowedDown(t *testing.T) {
	s := start(t, Options{RequireToken: true})
	s.callers.reviews.SetLimit(0)
	s.callers.reviews.SetBurst(1)
	s.with("Authorization", "Bearer guess").await(t, "/", http.StatusTooManyRequests, "main", "Too many tokens")
}

func TestTLS(t *testing.T) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	check(t, err)
	options := Options{CertFile: filepath.Join(t.TempDir(), "tls.crt"), KeyFile: filepath.Join(t.TempDir(), "tls.key"), Platform: platform}
	if _, err := New(t.Context(), options); err == nil || !strings.Contains(err.Error(), options.CertFile) {
		t.Errorf("a missing certificate gives %v", err)
	}
	if _, err := New(t.Context(), Options{CertFile: options.CertFile}); err == nil || !strings.Contains(err.Error(), "needs both") {
		t.Errorf("a certificate without a key gives %v", err)
	}
	check(t, os.WriteFile(options.CertFile, certificate, 0o600))
	check(t, os.WriteFile(options.KeyFile, key, 0o600))
	s, roots := start(t, options), x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	s.await(t, "/", http.StatusOK, "matrix", "prod-2")
}
