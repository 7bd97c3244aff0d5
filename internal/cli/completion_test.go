package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

// complete presses Tab at the end of a line, as a shell's script does.
func (s session) complete(line string) (candidates []string, directive string) {
	s.t.Helper()
	args := []string{cobra.ShellCompNoDescRequestCmd}
	if s.kubeconfig != "" {
		// A loaded machine may need longer than the default.
		args = append(args, "--kubeconfig", s.kubeconfig, "--request-timeout", "1m")
	}
	var out, errOut strings.Builder
	code := run(s.t.Context(), append(args, strings.Split(line, " ")...), genericiooptions.IOStreams{Out: &out, ErrOut: &errOut})
	// Cobra's own last word there is for debugging, and the scripts drop it.
	if code != 0 || !strings.HasPrefix(errOut.String(), "Completion ended with directive") {
		s.t.Errorf("completing %q: exit code %d, and on standard error:\n%s", line, code, &errOut)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	return lines[:len(lines)-1], lines[len(lines)-1]
}

func directive(d cobra.ShellCompDirective) string { return fmt.Sprintf(":%d", d) }

// completes expects exactly these candidates, and no files.
func (s session) completes(line string, want ...string) {
	s.t.Helper()
	if got, last := s.complete(line); !slices.Equal(got, want) || last != directive(cobra.ShellCompDirectiveNoFileComp) {
		s.t.Errorf("completing %q: got %q and %s, want %q and no files", line, got, last, want)
	}
}

func eachCommand(cmd *cobra.Command, visit func(cmd *cobra.Command, path string)) {
	for _, child := range cmd.Commands() {
		visit(child, strings.TrimPrefix(child.CommandPath(), "trellis "))
		eachCommand(child, visit)
	}
}

var (
	flagWithValue = regexp.MustCompile(` --?[a-z-]+( [A-Z]+)?`)
	placeholder   = regexp.MustCompile(`[A-Z]+`)
)

// placeholders returns those of a command's arguments, from its usage line.
func placeholders(cmd *cobra.Command) []string {
	return placeholder.FindAllString(flagWithValue.ReplaceAllString(cmd.Use, ""), -1)
}

func TestEveryArgumentHasCompletion(t *testing.T) {
	paths := map[string]bool{}
	eachCommand(Root(), func(cmd *cobra.Command, path string) {
		if paths[path] = true; len(placeholders(cmd)) > 0 && cmd.ValidArgsFunction == nil {
			t.Errorf("trellis %s takes %v: add it to argumentCompletions", path, placeholders(cmd))
		}
		for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.InheritedFlags()} {
			flags.VisitAll(func(flag *pflag.Flag) { paths["--"+flag.Name], paths[path+" --"+flag.Name] = true, true })
		}
	})
	for _, completions := range []map[string]cobra.CompletionFunc{new(app).argumentCompletions(), new(app).flagCompletions()} {
		for key := range completions {
			if !paths[key] {
				t.Errorf("there is a completion for %q, which does not exist", key)
			}
		}
	}
}

func TestCompletionWithoutACluster(t *testing.T) {
	s := session{t: t}
	s.completes("why ")
	s.completes("status ")
	s.completes("hold eu --reason ")
	s.completes("status -o ", "json", "yaml")
	s.completes("plan -o m", "markdown")
	s.completes("join-token edge -o ", "token", "json", "yaml")
	s.completes("install --dry-run=", "server", "client", "auto", "none")
	s.completes("install -l env=prod --repair ", "enforce", "report")
	s.completes("hub --enable crossplane,c", "crossplane,cluster-api", "crossplane,cluster-profile-publishing", "crossplane,cluster-profiles")
	s.completes("spoke --log-format ", "json", "console")
	s.completes("doctor crds cr", "credentials")

	for line, want := range map[string]cobra.ShellCompDirective{
		"install dns ": cobra.ShellCompDirectiveDefault, "plan -f ": cobra.ShellCompDirectiveDefault, "status --kubeconfig ": cobra.ShellCompDirectiveDefault,
		"blueprint inspect a.yaml ": cobra.ShellCompDirectiveDefault, "register eu --from-kubeconfig ": cobra.ShellCompDirectiveDefault,
		"sandbox --dir ": cobra.ShellCompDirectiveFilterDirs, "install dns ./chart ": cobra.ShellCompDirectiveNoFileComp,
	} {
		if _, got := s.complete(line); got != directive(want) {
			t.Errorf("completing %q: got %s, want %s", line, got, directive(want))
		}
	}

	contexts := writeFile(t, []byte(`{contexts: [{name: b}, {name: a}, {name: "c\nd"}]}`))
	s.completes("status --kubeconfig "+contexts+" --context ", "a", "b")
	s.completes("register eu --from-kubeconfig "+contexts+" --from-context ", "a", "b")
	s.completes("register eu --kubeconfig " + contexts + " --from-context ")
	s.completes("register eu --from-kubeconfig - --from-context ")
	t.Setenv("KUBECONFIG", contexts)
	s.completes("status --context b", "b")
}

func TestCompletionGivesUpOnASilentCluster(t *testing.T) {
	t.Parallel()
	server := silentServer(t)
	session{t: t}.completes("why --kubeconfig " + kubeconfigOfServer(t, server, server.Certificate()) + " ")
}

func (w *ward) testCompletion(t *testing.T, s session) {
	s.shell(fmt.Sprintf("kubectl apply --validate=false -f internal/cli/testdata/names.yaml; kubectl annotate shoot eu-1 %s=x %s=x",
		incident.HoldKey("dns"), install.AnnotationPinPrefix+"dns"))

	// A command that is added later is tried too.
	eachCommand(Root(), func(cmd *cobra.Command, path string) {
		line := path + " "
		for _, argument := range placeholders(cmd) {
			if argument == "NAME" {
				argument = map[string]string{"register": "SHOOT", "join-token": "SHOOT", "claim": "CLAIM"}[path]
			}
			want, isName := map[string]string{"": "dns", "SHOOT": "eu-1", "CLAIM": "app", "CLASS": "metal", "INSTANCE": "metal-1"}[argument]
			if got, last := s.complete(line); isName && (!slices.Contains(got, want) || last != directive(cobra.ShellCompDirectiveNoFileComp)) {
				t.Errorf("completing %q: got %q and %s, want %s among them and no files", line, got, last, want)
			}
			line += want + " "
		}
	})

	s.completes("why ", "eu-1", "eu-2", "us-1")
	s.completes("why e", "eu-1", "eu-2")
	s.completes("why eu-1 ")
	s.completes("why -n large ", "far")
	s.completes("import -A eu-1 us-1 ", "eu-2", "far")
	s.completes("uninstall ", "dns", "logs")
	s.completes("hold eu-1 ", "dns")
	s.completes("unhold eu-2 ")
	s.completes("pin eu-1 dns --revision ", "dns-1")
	s.completes("rollout approve dns --wave ", "canary", "rest")
	s.completes("rollout approve logs --wave ")
	s.completes("rollout approve --wave ")
	s.completes("status -l env=prod,", "env=prod,env=dev", "env=prod,region=eu")
	s.completes("status -l env=prod -n l", "large")
	s.completes("blueprint rollout ", "metal")
	s.completes("claim new --class ", "dev", "metal")
	s.completes("claim new --class dev --extension ", "dns")
	s.completes("kubeconfig app --cluster-role ", "edit", "view")
	if got, last := s.complete("claim new --class metal --var "); !slices.Equal(got, []string{"WORKERS="}) || last != directive(cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace) {
		t.Errorf("completing --var: got %q and %s", got, last)
	}

	config, err := clientcmd.LoadFromFile(w.KubeconfigPath)
	check(t, err)
	current := config.Contexts[config.CurrentContext]
	config.Contexts["other"] = &clientcmdapi.Context{Cluster: current.Cluster, AuthInfo: current.AuthInfo, Namespace: "large"}
	data, err := clientcmd.Write(*config)
	check(t, err)
	elsewhere := session{t, writeFile(t, data)}
	elsewhere.completes("why --context other ", "far")
	for _, command := range []string{"hold", "unhold", "pin", "unpin"} {
		elsewhere.completes(command + " --context other eu-1 ")
		elsewhere.completes(command+" --context other default/eu-1 ", "dns")
	}
	s.shell("kubectl delete --wait=false -f internal/cli/testdata/names.yaml")
}
