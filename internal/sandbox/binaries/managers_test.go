package binaries

import (
	"os"
	"strings"
	"testing"
)

func TestManagersAreBuiltOnlyForLoopback(t *testing.T) {
	const upstream = "// A manager.\npackage main\n\nfunc main() {\n\twebhook.NewServer(webhook.Options{Port: 1})\n\tclustercache.SetupWithManager()\n}\n"
	adapted, err := adaptMain(upstream, "core")
	if err != nil || !strings.Contains(adapted, `webhook.Options{Host: "127.0.0.1",Port: 1}`) {
		t.Errorf("got %v and:\n%s", err, adapted)
	}
	for why, source := range map[string]string{
		"the server is made in another way": strings.Replace(upstream, "webhook.Options{", "options{", 1),
		"a second server would stay open":   upstream + "var other = webhook.Options{}\n",
	} {
		if _, err := adaptMain(source, "core"); err == nil || !strings.Contains(err.Error(), "webhook.Options{") {
			t.Errorf("%s: got %v", why, err)
		}
	}
}

func TestManagersHaveTheHubsVersion(t *testing.T) {
	own, err := os.ReadFile("../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	requirement := "\t" + clusterAPIModule + " " + clusterAPIVersion + "\n"
	for name, content := range map[string]string{"go.mod": string(own), "managers.mod": managersModule} {
		if !strings.Contains(content, requirement) {
			t.Errorf("%s lacks %q; docs/contributing.md says how to change the version", name, requirement)
		}
	}
}
