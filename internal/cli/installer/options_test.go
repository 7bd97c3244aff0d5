package installer

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

const hello = "../../../examples/charts/hello"

func TestSelectorSelectsAsKubectlDoes(t *testing.T) {
	sets := []labels.Set{{}, {"env": "prod"}, {"env": "dev"}, {"env": ""}, {"env": "prod", "region": "eu"}}
	for _, text := range []string{"env=prod", "env==prod", "env!=prod", "env=", "env", "!env", "env in (dev,prod),region notin (eu)", "env=dev,env=prod"} {
		parsed, err := parseSelector(&text)
		if err != nil {
			t.Fatal(err)
		}
		got, err := metav1.LabelSelectorAsSelector(parsed)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		want, err := labels.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		for _, set := range sets {
			if got.Matches(set) != want.Matches(set) {
				t.Errorf("%s matches %v: %t", text, set, got.Matches(set))
			}
		}
	}
}

func TestNewNamesTheFault(t *testing.T) {
	for want, change := range map[string]func(*Options){
		`the name "Hello"`:       func(o *Options) { o.Name = "Hello" },
		"-l is empty":            func(o *Options) { o.Selector = new(" ") },
		`-l "env in prod"`:       func(o *Options) { o.Selector = new("env in prod") },
		"cannot compare":         func(o *Options) { o.Selector = new("size>3") },
		"--release-namespace":    func(o *Options) { o.ReleaseNamespace = "a.b" },
		"--release-name":         func(o *Options) { o.ReleaseName = strings.Repeat("x", 54) },
		"--hook-timeout":         func(o *Options) { o.HookTimeout = time.Millisecond },
		"--progress-deadline":    func(o *Options) { o.ProgressDeadline = new(time.Duration(0)) },
		"helm repo add":          func(o *Options) { o.Chart.Location = "bitnami/nginx" },
		"does not match":         func(o *Options) { o.Chart.Version = "9.x" },
		"not that of --digest":   func(o *Options) { o.Chart.Digest = "sha256:" + strings.Repeat("0", 64) },
		"64 hexadecimal digits":  func(o *Options) { o.Chart.Digest = "abc" },
		"are for remote charts":  func(o *Options) { o.Chart.Secret = "login" },
		"only the chart's name":  func(o *Options) { o.Chart.Repo = "https://charts.example" },
		"is for oci:// charts":   func(o *Options) { o.Chart = ChartOptions{Location: "https://charts.example/a", PlainHTTP: true} },
		"the values from --set:": func(o *Options) { o.Set = []string{"message=${shoot.name"} },
		"gone.yaml":              func(o *Options) { o.ValuesFiles = []string{"gone.yaml"} },
	} {
		o := Options{Name: "hello", Chart: ChartOptions{Location: hello}}
		change(&o)
		if _, err := New(o, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCheckValues(t *testing.T) {
	for set, valid := range map[string]bool{
		"image.tag=broken":              true,
		"replicas=${shoot.vars.number}": true,
		"replicas=many":                 false,
		"mesage=typo":                   false,
	} {
		in, err := New(Options{Name: "hello", Chart: ChartOptions{Location: hello}, Set: []string{set}}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if err := in.CheckValues(); (err == nil) != valid {
			t.Errorf("%s: %v", set, err)
		}
	}
}

func TestFloats(t *testing.T) {
	for source, want := range map[install.ChartSource]bool{
		{Digest: "sha256:0"}:                              false,
		{URL: "oci://host:5000/a"}:                        true,
		{URL: "oci://host:5000/a", Version: "1.2"}:        true,
		{URL: "oci://host:5000/a", Version: "v1.2.3"}:     false,
		{URL: "oci://host/a:latest"}:                      true,
		{URL: "oci://host/a:1.2.3"}:                       false,
		{URL: "oci://host/a@sha256:0"}:                    false,
		{URL: "https://host/a", Version: ">=1.0.0"}:       true,
		{URL: "https://host/a-1.0.0.tgz?signature=ab/cd"}: false,
	} {
		if got := floats(source); got != want {
			t.Errorf("floats(%+v) = %t", source, got)
		}
	}
}

func TestMaxUnavailable(t *testing.T) {
	for text, want := range map[string]string{
		"1": "1", "500": "500", "100%": `"100%"`, "05%": `"5%"`,
		"": "", "0": "", "0%": "", "-1": "", "101%": "", "2.5%": "", "%": "", "all": "", "4294967297": "",
	} {
		policy, err := (&Options{MaxUnavailable: &text}).rolloutPolicy()
		var got []byte
		if err == nil {
			got, err = policy.MaxUnavailable.MarshalJSON()
		}
		if string(got) != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}
