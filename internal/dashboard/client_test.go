package dashboard

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"golang.org/x/net/html"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/internal/sandbox/sandboxtest"
)

var allPages = []string{"/", "/rollouts", "/rollouts/web", "/shoots/default/prod-2", "/approvals"}

// site is a running dashboard, and how a test asks it.
type site struct {
	*Dashboard
	client *http.Client
	header http.Header
	stop   func()
}

// start gives a dashboard of the shared platform on a free port, unless the options say otherwise.
func start(t testing.TB, options Options) site {
	t.Helper()
	options.HasCrossplane, options.Logger = true, logr.Discard()
	if options.Addr == "" {
		options.Addr = "127.0.0.1:0"
	}
	if options.Platform == nil {
		options.Platform = platform
	}
	d, err := New(t.Context(), options)
	check(t, err)
	// Tests do not wait for answers to grow old.
	d.source.probes.life = 0
	if d.callers != nil {
		d.callers.users.life, d.callers.rights.life = 0, 0
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- d.Start(ctx) }()
	stop := sync.OnceFunc(func() {
		cancel()
		check(t, <-ended)
	})
	t.Cleanup(stop)
	return site{Dashboard: d, client: &http.Client{}, header: http.Header{}, stop: stop}
}

func (s site) with(header, value string) site {
	s.header = s.header.Clone()
	s.header.Set(header, value)
	return s
}

type answer struct {
	status int
	header http.Header
	html   string
}

func (s site) ask(t testing.TB, method, path string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL()+path, http.NoBody)
	check(t, err)
	request.Header, request.Host = s.header.Clone(), s.header.Get("Host")
	response, err := s.client.Do(request)
	check(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

func (s site) get(t testing.TB, path string) answer {
	t.Helper()
	return s.ask(t, http.MethodGet, path)
}

// await waits for a status, and for texts in this order within the element of an id.
func (s site) await(t testing.TB, path string, status int, id string, texts ...string) (last answer) {
	t.Helper()
	sandboxtest.Eventually(t, func() error {
		last = s.get(t, path)
		all := last.text(t, id)
		rest, found := all, last.status == status
		for i := 0; found && i < len(texts); i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		if !found {
			return fmt.Errorf("%s: want %d with %q in #%s; have %d with %q", path, status, texts, id, last.status, all)
		}
		return nil
	})
	return last
}

// text is what an element reads as, with a space for each tag.
func (a answer) text(t testing.TB, id string) string {
	t.Helper()
	page, err := html.Parse(strings.NewReader(a.html))
	check(t, err)
	var words []string
	for element := range page.Descendants() {
		if len(element.Attr) == 0 || !hasID(element, id) {
			continue
		}
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				words = append(words, strings.Fields(node.Data)...)
			}
		}
	}
	return strings.Join(words, " ")
}

func hasID(element *html.Node, id string) bool {
	for _, attribute := range element.Attr {
		if attribute.Key == "id" {
			return attribute.Val == id
		}
	}
	return false
}

func (a answer) lacks(t testing.TB, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(a.html, text) {
			t.Errorf("the page has %q: %s", text, a.text(t, "main"))
		}
	}
}

// account is a ServiceAccount with a token, and a role that a test can change.
type account struct {
	*corev1.ServiceAccount
	role  *rbacv1.ClusterRole
	token string
}

func newAccount(t *testing.T, name string, resources ...string) *account {
	t.Helper()
	a := &account{ServiceAccount: &corev1.ServiceAccount{ObjectMeta: named(name)}, role: &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}}}
	add(t, a.ServiceAccount, a.role, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: a.Namespace, Name: name}},
	})
	a.mayList(t, resources...)
	request := &authenticationv1.TokenRequest{}
	check(t, platform.GetClient().SubResource("token").Create(t.Context(), a.ServiceAccount, request))
	a.token = request.Status.Token
	return a
}

func (a *account) mayList(t *testing.T, resources ...string) {
	t.Helper()
	a.role.Rules = []rbacv1.PolicyRule{{APIGroups: []string{"*"}, Resources: resources, Verbs: []string{"list"}}}
	check(t, platform.GetClient().Update(t.Context(), a.role))
}
