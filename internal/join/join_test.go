package join

import (
	"os/exec"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/pki"
)

var sample = Token{Gateway: "https://gateway.example.org:8443", CA: pki.Hash([]byte("ca")), Namespace: "sites", Name: "edge.1", Secret: "TOPSECRET"}

func TestATokenSurvivesBeingPassedOn(t *testing.T) {
	text := sample.Encode()
	for _, passed := range []string{text, text + "\r\n", "\ufeff " + text, `"` + text + `"`, text[:60] + "\n  " + text[60:], text[:20] + "\u200b" + text[20:]} {
		if got, err := ParseToken(passed); err != nil || got != sample {
			t.Errorf("%q: %+v, %v", passed, got, err)
		}
	}
}

func TestABadTokenIsExplainedAndNotRepeated(t *testing.T) {
	with := func(change func(*Token)) string {
		token := sample
		change(&token)
		return token.Encode()
	}
	text := sample.Encode()
	for bad, want := range map[string]string{
		"abcdef.0123456789abcdef":                             "does not start with",
		"helm upgrade " + text:                                "does not start with",
		text[:len(text)-9]:                                    "cut short",
		strings.Repeat("x", 1<<20):                            "over 8 KiB",
		with(func(t *Token) { t.Name = "../other" }):          "damaged",
		with(func(t *Token) { t.CA = "" }):                    "damaged",
		with(func(t *Token) { t.Gateway = "http://gateway" }): "want https://",
	} {
		if _, err := ParseToken(bad); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), text[20:40]) {
			t.Errorf("%.40q: error %v, want %q", bad, err, want)
		}
	}
}

func TestTheCommandReachesHelmAsItWasMeant(t *testing.T) {
	for image, want := range map[string]string{
		"":                                     "",
		"registry.example.org:5000/trellis":    "image:\n  repository: registry.example.org:5000/trellis\n",
		"registry.example.org:5000/trellis:10": "image:\n  repository: registry.example.org:5000/trellis\n  tag: \"10\"\n",
		"trellis@sha256:abc":                   "image:\n  digest: sha256:abc\n  repository: trellis\n",
		"a,b=$(c)":                             "image:\n  repository: a,b=$(c)\n",
	} {
		const chart = "my charts/it's here"
		output, err := exec.Command("sh", "-c", `printf '%s\n' `+Notice{Chart: chart, Image: image}.Command(sample)).Output()
		if err != nil {
			t.Fatal(err)
		}
		words, values := strings.Split(string(output), "\n"), map[string]any{}
		for i, word := range words {
			if word == "--set-string" {
				if err := strvals.ParseIntoString(words[i+1], values); err != nil {
					t.Fatal(err)
				}
			}
		}
		if got, _ := yaml.Marshal(values); words[4] != chart || string(got) != want+"joinToken: "+sample.Encode()+"\n" {
			t.Errorf("image %q: chart %q, values:\n%s", image, words[4], got)
		}
	}
}
