package accessproviders

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/runtime"
	clientcmdv1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

const sample = `{
	"providers": [
		{
			"name": "cloud",
			"execConfig": {
				"apiVersion": "client.authentication.k8s.io/v1",
				"command": "login",
				"args": ["get-token"],
				"env": [{"name": "REGION", "value": "eu"}, {"name": "PATH", "value": "/plugins"}]
			}
		}
	]
}
`

func load(t *testing.T, text string) (Providers, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "providers.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func with(fields string) string {
	return strings.Replace(sample, `"name": "cloud",`, `"name": "cloud",`+fields+",", 1)
}

func TestLoadReadsAFileHoweverItWasSaved(t *testing.T) {
	want, err := load(t, sample)
	if err != nil || len(want) != 1 || want[0].ExecConfig.Command != "login" {
		t.Fatalf("got %+v, %v", want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, text := range map[string]string{
		"Notepad":    "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"PowerShell": wide,
		"commented":  "# plugins\n" + sample,
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestLoadReadsEveryEscapeOfJSON(t *testing.T) {
	got, err := load(t, strings.Replace(sample, "login", `\/\ud83d\udd11`, 1))
	if err != nil || got[0].ExecConfig.Command != "/\U0001F511" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestLoadNamesTheFault(t *testing.T) {
	const valid = "{name: a, execConfig: {command: c, apiVersion: client.authentication.k8s.io/v1}}"
	for _, row := range []struct{ text, want string }{
		{"", "0 documents"},
		{"providers:\n- name: a\n   command: b\n", "line 3"},
		{"[" + valid + "]", "a list called providers"},
		{"providers: [{execConfig: {command: c}}]", "providers[0]: name: it is required"},
		{"providers: [{name: a}]", "execConfig.command"},
		{"providers: [{name: a, execConfig: {command: c}}]", "execConfig.apiVersion"},
		{"providers: [{name: a, execConfig: {command: c, args: [1]}}]", "execConfig.args: unexpected number"},
		{"providers: [" + valid + ", " + valid + "]", `providers[1]: name: "a" is used twice`},
		{with(`"argsPolicy": "Append"`), `unknown field "argsPolicy"`},
		{with(`"profileSourcedCLIArgsPolicy": "append"`), `"append" is none of`},
		{with(`"profileSourcedEnvVarsPolicy": "Append"`), `"Append" is none of`},
	} {
		if _, err := load(t, row.text); err == nil || !strings.Contains(err.Error(), row.want) || !strings.Contains(err.Error(), "providers.json") {
			t.Errorf("%q: got %v, want the file's name and %q", row.text, err, row.want)
		}
	}
}

func TestPluginTakesFromAProfileWhatThePoliciesAllow(t *testing.T) {
	const replace = `"profileSourcedEnvVarsPolicy": "Replace"`
	for _, row := range []struct{ why, file, env, want string }{
		{"nothing by default", sample, `{"LD_PRELOAD":"x"}`, "[get-token] [{PATH /plugins} {REGION eu}]"},
		{"arguments", with(`"profileSourcedCLIArgsPolicy": "Append"`), `{"A":"b"}`, "[get-token --tenant] [{PATH /plugins} {REGION eu}]"},
		{"the operator wins", with(`"profileSourcedEnvVarsPolicy": "AppendIfNotExists"`), `{"A":"b","REGION":"us"}`, "[get-token] [{A b} {PATH /plugins} {REGION eu}]"},
		{"the profile wins", with(replace), `{"REGION":"us"}`, "[get-token] [{PATH /plugins} {REGION us}]"},
		{"but never chooses the program", with(replace), `{"PATH":"/tmp"}`, `"PATH" is not allowed`},
		{"or its libraries", with(replace), `{"LD_PRELOAD":"x"}`, `"LD_PRELOAD" is not allowed`},
		{"a wrong shape", with(replace), `{"A":{"b":"c"}}`, "extensions: "},
	} {
		providers, err := load(t, row.file)
		if err != nil {
			t.Fatal(err)
		}
		// The second call would show what the first left behind.
		for range 2 {
			plugin, err := providers.Plugin("cloud", []clientcmdv1.NamedExtension{
				{Name: "clusterprofiles.multicluster.x-k8s.io/exec/additional-args", Extension: runtime.RawExtension{Raw: []byte(`["--tenant"]`)}},
				{Name: "clusterprofiles.multicluster.x-k8s.io/exec/additional-envs", Extension: runtime.RawExtension{Raw: []byte(row.env)}},
			})
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(plugin.Args, plugin.Env)
			}
			if !strings.Contains(got, row.want) {
				t.Errorf("%s: got %s, want %s", row.why, got, row.want)
			}
		}
	}
}
