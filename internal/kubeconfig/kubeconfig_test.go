package kubeconfig

import (
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

const (
	server = `server: "https://127.0.0.1:1"`
	token  = "token: s3cret"
	plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Always, command: "
)

func document(cluster, user string) string {
	return "clusters: [{name: c, cluster: {" + cluster + "}}]\nusers: [{name: u, user: {" + user + "}}]\n" +
		"contexts: [{name: x, context: {cluster: c, user: u}}]\n"
}

func TestParseAccepts(t *testing.T) {
	plain := document(server, token)
	for _, row := range []struct{ why, text string }{
		{"the only context need not be current", plain},
		{"Windows and templates add to the YAML", "\ufeff---\r\n---\r\n" + strings.ReplaceAll(plain, "\n", "\r\n") + "---\r\n"},
		{"a token from a file ends in a line break", document(server, `token: "s3cret\n"`)},
		{"unused entries may hold anything", strings.Replace(plain, "users: [", "users: [{name: other, user: {tokenFile: token}}, ", 1)},
		{"what is not allowed by name is left out", document(server, token+", username: a, password: b, as-groups: [g]")},
	} {
		config, err := Parse([]byte(row.text), nil)
		if err != nil {
			t.Errorf("%s: %v", row.why, err)
		} else if config.Host != "https://127.0.0.1:1" || config.BearerToken != "s3cret" || config.Password != "" || config.Impersonate.Groups != nil {
			t.Errorf("%s: %v", row.why, config)
		}
	}
}

func TestParseNeverLetsAPluginPrompt(t *testing.T) {
	config, err := Parse([]byte(document(server, plugin+"login, args: [a]}")), []string{"login"})
	if err != nil {
		t.Fatal(err)
	}
	if exec := config.ExecProvider; exec.Command != "login" || len(exec.Args) != 1 || exec.InteractiveMode != "Never" {
		t.Errorf("the plugin is %v", exec)
	}
}

func TestParseRefuses(t *testing.T) {
	plain := document(server, token)
	for _, row := range []struct{ why, text, want string }{
		{"an empty key", "", "0 YAML documents"},
		{"two files in one", plain + "---\n" + plain, "2 YAML documents"},
		{"a bare token", "s3cret", "not a kubeconfig"},
		{"another kind", "apiVersion: v1\nkind: Secret\nstringData: {a: s3cret}", "not a kubeconfig"},
		{"broken YAML", "users: [{token: s3cret", "line"},
		{"a wrong type", document(server, "token: [s3cret]"), "users.user.token"},
		{"bad base64, for which the library names no field", document(server, "client-key-data: s3cret!"), "users[u]: client-key-data"},
		{"a name used twice, for which the library prints the entries", strings.Replace(plain, "users: [", "users: [{name: u, user: {"+token+"}}, ", 1), `"u" is used twice`},
		{"no context", "kind: Config", "contexts"},
		{"a current context that is gone", plain + "current-context: gone", `"gone" is none of x`},
		{"a cluster that is gone", strings.Replace(plain, "cluster: c,", "cluster: d,", 1), "clusters[d]"},
		{"a token in the clear", document(`server: "http://127.0.0.1:1"`, token), "server: want https"},
		{"a password in the address, which status shows", document(`server: "https://u:s3cret@127.0.0.1:1"`, token), "server: want https"},
		{"a bad proxy with a password", document(server+`, proxy-url: "ftp://u:s3cret@127.0.0.1"`, token), "proxy-url"},
		{"a CA that is none", document(server+", certificate-authority-data: YQ==", token), "certificate-authority-data"},
		{"a CA file", document(server+", certificate-authority: ca", token), "certificate-authority: file paths"},
		{"a certificate file", document(server, "client-certificate: cert"), "client-certificate: file paths"},
		{"a key file", document(server, "client-key: key"), "client-key: file paths"},
		{"a token file, even beside a token", document(server, token+", tokenFile: token"), "tokenFile: file paths"},
		{"an auth provider, which can run programs", document(server, "auth-provider: {name: gcp}"), "auth-provider"},
		{"impersonation, which would replace the hub's own", document(server, token+", as: admin"), "as: not allowed"},
		{"no credential", document(server, `token: " "`), "no token"},
		{"a token that was wrapped when pasted", document(server, `token: "s3cret\nmore"`), "token: it holds a line break"},
		{"a plugin that is not allowed", document(server, plugin+"other}"), "exec.command"},
		{"an allowed name in another folder", document(server, plugin+"./login}"), "exec.command"},
		{"a variable that changes what runs", document(server, plugin+"login, env: [{name: LD_PRELOAD, value: x}]}"), "exec.env"},
	} {
		_, err := Parse([]byte(row.text), []string{"login"})
		if err == nil || !strings.Contains(err.Error(), row.want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: have %v, want an error with %q and without the credential", row.why, err, row.want)
		}
	}
}

func TestWithTokenKeepsTheAddressAndNoCredential(t *testing.T) {
	root, err := Parse([]byte(document(server+`, tls-server-name: api, proxy-url: "http://u:s3cret@127.0.0.1:2"`, token)), nil)
	if err != nil {
		t.Fatal(err)
	}
	data, err := WithToken("eu-1", root, "limited")
	if err != nil {
		t.Fatal(err)
	}
	config, err := clientcmd.Load(data)
	if err != nil {
		t.Fatal(err)
	}
	cluster := config.Clusters["eu-1"]
	if strings.Contains(string(data), "s3cret") || config.AuthInfos["eu-1"].Token != "limited" ||
		cluster.Server != root.Host || cluster.TLSServerName != "api" || cluster.ProxyURL != "http://127.0.0.1:2" {
		t.Errorf("the kubeconfig is:\n%s", data)
	}
}
