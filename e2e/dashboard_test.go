//go:build e2e

package e2e

import (
	"fmt"
	"html"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/e2e/harness"
)

var markup = regexp.MustCompile(`(\s*<[^>]*>\s*)+`)

// dashboardPage returns the status and the text of a page, with a space for its markup.
func dashboardPage(t *testing.T, client *http.Client, url string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, http.NoBody)
	harness.Check(t, err)
	response, err := client.Do(request)
	harness.Check(t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	harness.Check(t, err)
	return response.StatusCode, html.UnescapeString(markup.ReplaceAllString(string(page), " "))
}

// awaitOnDashboard returns the first match of a pattern in a page's text.
func awaitOnDashboard(t *testing.T, f *harness.Fleet, path, pattern string) (found string) {
	t.Helper()
	harness.Eventually(t, func() error {
		_, text := dashboardPage(t, http.DefaultClient, f.Hub.DashboardURL+path)
		if found = regexp.MustCompile(pattern).FindString(text); found == "" {
			return fmt.Errorf("%s lacks %s: %s", path, pattern, text)
		}
		return nil
	})
	return found
}

func TestDashboardFollowsARolloutAndItsCommandsWork(t *testing.T) {
	s := sharedStage(t, "dashboard", 2)
	await := func(path, pattern string) string {
		t.Helper()
		return awaitOnDashboard(t, s.Fleet, path, strings.ReplaceAll(pattern, "NAME", s.name))
	}
	rollout := "/rollouts/" + s.name
	s.start("rollout: {waves: [{" + canaryWave + "}, {name: rest, approval: Manual}]}")
	s.change("image: 'app:broken'")
	await(rollout, `2 Rolled back .* known bad .* It failed on shoot-1 .*app:broken`)
	// Without the filter only the worst few are listed, and other tests leave failures on this fleet.
	await("/?only=unwell", `Rolled back NAME`)
	await("/shoots/default/shoot-2", `NAME Behind 1.0.0`)

	s.change("image: 'app:2'")
	await(rollout, `canary Passed .* rest Awaits approval .* shoot-2 1.0.0 Behind`)
	s.MustTrellis(t, strings.Fields(await("/approvals", `trellis rollout approve NAME --wave \S+`))[1:]...)
	await(rollout, `History .* 3 Complete`)
	await("/shoots/default/shoot-2", `NAME Ready 1.0.0 .* its policy is Always`)

	s.patchRegistration("deployment: {shootSelector: {matchExpressions: [{key: name, operator: In, values: [shoot-1]}]}}")
	s.MustTrellis(t, append(strings.Fields(await("/approvals", `trellis rollout approve NAME --removals`))[1:], "--yes")...)
	await("/shoots/default/shoot-2", `not wanted here .*NAME : its selector asks for`)
}

// checkExposedDashboard takes a fleet with the shoot one, the install web, somebody's access, and the account viewer.
func checkExposedDashboard(t *testing.T, f *harness.Fleet) {
	certificate, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	harness.Check(t, err)
	secret := harness.Named[corev1.Secret](common.HubNamespace, "dashboard-tls")
	secret.Data = map[string][]byte{corev1.TLSCertKey: certificate, corev1.TLSPrivateKeyKey: key}
	harness.Check(t, f.Platform.Create(t.Context(), secret))
	awaitRights(t, f.Platform, harness.HubUser, false, "create tokenreviews.authentication.k8s.io")
	f.Hub.Stop(t)
	f.Hub.Values = append(f.Hub.Values, "dashboard.expose=true,dashboard.tlsSecret="+secret.Name)
	f.Hub.Start(t)
	f.Platform.AwaitExists(t, harness.Named[corev1.Service](common.HubNamespace, "trellis-dashboard"))

	f.Platform.Kubectl(t, "create", "serviceaccount", "stranger").Must(t)
	ask := func(token, path string, want int, says ...string) string {
		t.Helper()
		client, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{CAData: certificate}})
		harness.Check(t, err)
		status, text := dashboardPage(t, client, strings.Replace(f.Hub.DashboardURL, "http:", "https:", 1)+path)
		harness.Check(t, sameAs("the status of "+path, status, want))
		harness.Contains(t, text, says...)
		return text
	}
	ask("", "/", http.StatusUnauthorized, "Sign in")
	ask(f.Platform.Token(t, "default", "stranger"), "/", http.StatusForbidden, "stranger may not list shoots")
	for path, says := range map[string][]string{
		"/": {"one", "web"}, "/rollouts/web": {"Undone"}, "/approvals": {"Nothing waits"},
		"/shoots/default/one": {"system:serviceaccount:default:operator view", "the shoot Connected"},
	} {
		if text := ask(f.Platform.Token(t, "default", "viewer"), path, http.StatusOK, says...); strings.Contains(text, "Not shown") {
			t.Errorf("trellis-viewer is not enough for %s: %s", path, text)
		}
	}
}
