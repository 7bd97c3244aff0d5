package cli

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
)

const hello = "../../examples/charts/hello"

func TestMain(m *testing.M) {
	// No test may find the clusters of whoever runs it.
	for name, value := range map[string]string{"KUBECONFIG": "no-such-kubeconfig", "KUBERNETES_SERVICE_HOST": ""} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	if filepath.Base(os.Args[0]) == "trellis" {
		// A command that a test has pasted into a shell.
		os.Exit(Main())
	}
	os.Exit(m.Run())
}

// session runs command lines against one kubeconfig, or none.
type session struct {
	t          *testing.T
	kubeconfig string
}

func (s session) run(wantCode int, line string) (stdout, stderr string) {
	s.t.Helper()
	var out, errOut strings.Builder
	args := strings.Fields(line)
	if s.kubeconfig != "" {
		args = append(args, "--kubeconfig", s.kubeconfig)
	}
	if code := run(s.t.Context(), args, genericiooptions.IOStreams{In: strings.NewReader(""), Out: &out, ErrOut: &errOut}); code != wantCode {
		s.t.Fatalf("trellis %s: exit code %d, want %d\n%s%s", line, code, wantCode, &out, &errOut)
	}
	return out.String(), errOut.String()
}

// expect checks the exit code, and that the output has each of the given texts.
func (s session) expect(wantCode int, line string, texts ...string) {
	s.t.Helper()
	stdout, stderr := s.run(wantCode, line)
	for _, text := range texts {
		if !strings.Contains(stdout+stderr, text) {
			s.t.Errorf("trellis %s: want %q in:\n%s%s", line, text, stdout, stderr)
		}
	}
}

func (s session) decode(line string, into any) {
	s.t.Helper()
	stdout, _ := s.run(0, line)
	if err := json.Unmarshal([]byte(stdout), into); err != nil {
		s.t.Fatalf("trellis %s: %v in:\n%s", line, err, stdout)
	}
}

func TestMistakesGetAShortAnswer(t *testing.T) {
	for line, want := range map[string]string{
		"instal":        "Did you mean",
		"install hello": "missing CHART",
		"install hello " + hello + " --selector=":           "-l is empty",
		"install hello " + hello + " -l a=b -l c=d":         "give it once",
		"install hello " + hello + " --timeout -1s":         "such as 90s",
		"install hello " + hello + " --dry-run=maybe":       "want server, client",
		"install hello " + hello + " --dry-run --set a=b":   "values.schema.json",
		"install hello " + hello:                            "no kubeconfig found",
		"install hello " + hello + " --max-unavailable 0%":  "a share from 1% to 100%",
		"install hello " + hello + " --progress-deadline 5": "such as 90s",
		"rollout stauts hello":                              "Did you mean `trellis rollout status`?",
		"upgrade hello ./hello --wait":                      "Did you mean `trellis install`?",
		"approve hello":                                     "Did you mean `trellis rollout approve`?",
		"rollback hello":                                    "Did you mean `trellis rollout undo`?",
		"blueprint inspcet":                                 "Did you mean `trellis blueprint inspect`?",
		"frobnicate":                                        "See 'trellis --help'",
		"help statsu":                                       "Did you mean `trellis status`?",
		"status --frobnicate":                               "unknown flag: --frobnicate\nSee 'trellis status --help'",
		"why a/b/c":                                         "neither NAME nor NAMESPACE/NAME",
		"why a/b -n c":                                      "not in the namespace of -n c",
		"hold eu --for 1w":                                  "such as 30m, 8h or 7d",
		"install hello " + hello + " --resource db":         "want NAME=secret/OBJECT",
		"rollout undo":                                      "missing NAME",
		"rollout approve hello --wave=":                     "--wave is empty",
		"rollout approve hello --wave a --removals":         "either --wave or --removals",
		"status extra":                                      `unexpected argument "extra"`,
		"status -o wide":                                    "want json or yaml",
		"status -l a=(":                                     `-l "a=("`,
		"status -n Bad":                                     `--namespace "Bad"`,
		"register eu":                                       "missing --from-kubeconfig",
		"register EU --from-kubeconfig f":                   `the name "EU"`,
		"register eu --from-kubeconfig f -l env":            "want KEY=VALUE",
		"register eu --from-kubeconfig f -l env=a/b":        "the value is not valid",
		"register eu --from-kubeconfig f -l env=a -l env=b": "already set",
		"register eu --from-kubeconfig gone.yaml":           "gone.yaml",
		"access eu --ttl 1h":                                "missing --cluster-role",
		"access eu --cluster-role view":                     "--ttl",
		"access eu -l env=prod":                             "--selector needs --list",
		"access --list --ttl 1h":                            "--ttl does not go with --list",
		"access --list eu us":                               "at most one SHOOT",
		"access --list -l a=(":                              "--selector",
		"status -l a=b -l a=b -l c=d":                       "give it once",
		"hub --log-level loud":                              `"loud"`,
		"sandbox --bare --demo " + hello:                    "--demo needs the hub",
	} {
		stdout, stderr := session{t: t}.run(exitFailed, line)
		if stdout != "" || !strings.Contains(stderr, want) || strings.Contains(stderr, "Usage:") {
			t.Errorf("trellis %s: want %q on standard error and no usage, got:\n%s%s", line, want, stdout, stderr)
		}
	}
}

func TestDryRunNeedsNoCluster(t *testing.T) {
	var list struct {
		Items []metav1.PartialObjectMetadata
	}
	session{t: t}.decode("install hello "+hello+" --dry-run -o json", &list)
	var kinds []string
	for _, item := range list.Items {
		kinds = append(kinds, item.Kind)
	}
	if want := []string{"Secret", "ControllerDeployment", "ControllerRegistration"}; !slices.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
}

func TestVersion(t *testing.T) {
	var got versionInfo
	session{t: t}.decode("version -o json", &got)
	if got.Version == "" || !strings.HasPrefix(got.GoVersion, "go") {
		t.Errorf("got %+v", got)
	}
	session{t: t}.expect(0, "--version", got.String()+"\n")
}

func TestLifetimesTakeDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"90m": 90 * time.Minute, "7d": 168 * time.Hour, "1d12h": 36 * time.Hour, "d": 0, "1d2": 0, "1d-2h": 0, "1.5d": 0, "9999d2562047h": 0} {
		var got lifetime
		if err := got.Set(text); time.Duration(got) != want || (err != nil) != (want == 0) {
			t.Errorf("%s: got %s and %v, want %s", text, &got, err, want)
		}
	}
	session{t: t}.expect(0, "access prod/eu --cluster-role view --ttl 2d --dry-run -o yaml", "ttl: 48h0m0s", "namespace: prod", "name: eu\n")
}

func TestPlanReadsAFolderAsKubectlDoes(t *testing.T) {
	dir, s := t.TempDir(), session{t: t}
	check(t, os.Mkdir(filepath.Join(dir, "nested.yaml"), 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "README.md"), []byte("# Our fleet"), 0o600))
	s.expect(exitDiffFailed, "plan --filename "+dir, "has no .yaml, .yml or .json file")

	check(t, os.WriteFile(filepath.Join(dir, "a.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"), 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "b.yml"), []byte("{apiVersion: fleet.trellis.dev/v1alpha1, kind: Shoot, metadata: {name: b}}"), 0o600))
	s.expect(exitDiffFailed, "plan --filename "+dir, "a.yaml: ConfigMap a has no part", "no kubeconfig found")
	s.expect(exitDiffFailed, "plan -f "+dir, "own objects with --filename")
}
