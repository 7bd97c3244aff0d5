package kubeconfigfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const twoContexts = `apiVersion: v1
kind: Config
clusters:
- {name: a, cluster: {server: "https://a.example"}}
- {name: b, cluster: {server: "https://b.example"}}
users:
- {name: me, user: {token: s3cret}}
contexts:
- {name: a, context: {cluster: a, user: me}}
- {name: b, context: {cluster: b, user: me, namespace: team}}
current-context: b
`

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func edit(from, to string) string { return strings.Replace(twoContexts, from, to, 1) }

func TestLoadReadsEveryWayOfSaving(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoContexts)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"clean":           twoContexts,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(twoContexts, "\n", "\r\n"),
		"UTF-16":          utf16,
		"empty documents": "---\n# nothing\n---\n" + twoContexts + "---\n",
		"anchors":         "x: &me {token: s3cret}\n" + edit("{token: s3cret}", "{<<: *me}"),
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Load(write(t, t.TempDir(), "config", content), "", nil)
			if err != nil {
				t.Fatal(err)
			}
			if got.Name != "b" || got.Namespace != "team" || got.Config.Host != "https://b.example" || got.Config.BearerToken != "s3cret" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	for _, tc := range []struct{ name, content, context, want string }{
		{"no current context", edit("current-context: b", ""), "", "choose one of the contexts a, b"},
		{"unknown context", twoContexts, "c", `no context "c"; choose one of a, b`},
		{"empty", "# nothing\n", "", "no contexts"},
		{"missing cluster", edit("cluster: b,", "cluster: z,"), "", `names the cluster "z"`},
		{"missing user", edit("name: me", "name: you"), "", `names the user "me"`},
		{"no server", edit(`server: "https://b.example"`, ""), "", `cluster "b" has no server`},
		{"repeated user", edit("users:\n", "users:\n- {name: me, user: {token: s3cret}}\n"), "", `users: the name "me" is used twice`},
		{"wrong type", edit("token: s3cret", "token: [s3cret]"), "", "users.user.token: unexpected array"},
		{"bad base64", edit("token: s3cret", "client-key-data: s3cret!"), "", `users[me]: client-key-data: illegal base64`},
		{"missing file", edit(`b.example"`, `b.example", certificate-authority: gone.crt`), "", "gone.crt"},
		{"another kind", "apiVersion: v1\nkind: Secret\n", "", `its kind is "Secret"`},
		{"base64 of a kubeconfig", "s3cretYXBpVmVyc2lvbg==\n", "", "not a kubeconfig"},
		{"two kubeconfigs", twoContexts + "---\n" + twoContexts, "", "2 YAML documents"},
		{"too large", strings.Repeat("#", maxBytes+1), "", "limit of 8MiB"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := write(t, t.TempDir(), "config", tc.content)
			_, err := Load(path, tc.context, nil)
			if err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "s3cret") {
				t.Errorf("got %v, want the path and %q, and no credential", err, tc.want)
			}
		})
	}
}

func TestLoadResolvesPathsAgainstTheFile(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "token", "from-file")
	got, err := Load(write(t, dir, "config", edit("token: s3cret", "tokenFile: token")), "a", nil)
	if err != nil {
		t.Fatal(err)
	}
	if got.Config.BearerToken != "from-file" || got.Config.Host != "https://a.example" || got.Namespace != "default" {
		t.Errorf("got %+v", got)
	}
}

func TestLoadKnowsOIDC(t *testing.T) {
	content := edit("token: s3cret", `auth-provider: {name: oidc, config: {idp-issuer-url: "https://id.example", client-id: me}}`)
	got, err := Load("-", "", strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	if err := got.Config.AuthConfigPersister.Persist(map[string]string{"id-token": "new"}); err != nil {
		t.Error(err)
	}
}

func TestFindMergesAsKubectlDoes(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing")
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	t.Setenv("KUBECONFIG", missing)
	if _, err := Find("", ""); !errors.Is(err, ErrNone) {
		t.Errorf("with no file: %v", err)
	}

	override := write(t, dir, "first", "current-context: a\nusers: [{name: me, user: {token: first}}]\n")
	t.Setenv("KUBECONFIG", strings.Join([]string{missing, override, write(t, dir, "second", twoContexts)}, string(filepath.ListSeparator)))
	got, err := Find("", "")
	if err != nil {
		t.Fatal(err)
	}
	if got.Config.Host != "https://a.example" || got.Config.BearerToken != "first" {
		t.Errorf("got %s with the token %s", got.Config.Host, got.Config.BearerToken)
	}
}
