package cli

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/cli/installer"
)

// addInstallFlags adds the flags that install and plan share. The result takes NAME and CHART once they are parsed.
func addInstallFlags(flags *pflag.FlagSet, o *installer.Options) (complete func(args []string)) {
	var selector string
	flags.VarP(&once{value: &selector}, "selector", "l", "select shoots by label, such as 'env=prod,region in (eu,us)' (default: every shoot)")
	flags.StringSliceVarP(&o.ValuesFiles, "values", "f", nil, "values `file`, or - for standard input; repeatable")
	flags.StringArrayVar(&o.Set, "set", nil, "set a value, as `KEY=VALUE`; repeatable")
	flags.StringArrayVar(&o.SetString, "set-string", nil, "set a value that stays a string, as `KEY=VALUE`; repeatable")
	flags.StringArrayVar(&o.Resources, "resource", nil, "let ${resources.NAME.KEY} read a Secret or ConfigMap in trellis-system, as `NAME=secret/OBJECT` or NAME=configmap/OBJECT; repeatable")
	flags.StringArrayVar(&o.PatchFiles, "patch", nil, "`file` of kustomize patches for the rendered objects; repeatable")
	flags.BoolVar(&o.Adopt, "adopt", false, "take over a release of the same name, or objects that have none")
	flags.Func("repair", "`policy` for drift: enforce puts it back, report only shows it (default: as before, or enforce)", func(value string) error {
		for _, policy := range []install.RepairPolicy{install.RepairEnforce, install.RepairReport} {
			if strings.EqualFold(value, string(policy)) {
				o.Repair = policy
				return nil
			}
		}
		return errors.New("want enforce or report")
	})
	flags.StringVar(&o.ReleaseNamespace, "release-namespace", "", "`namespace` of the release in each shoot (default: as before, or NAME)")
	flags.StringVar(&o.ReleaseName, "release-name", "", "`name` of the release (default: as before, or NAME)")
	flags.DurationVar(&o.HookTimeout, "hook-timeout", 0, "how long each Helm hook may take (default 5m)")
	flags.StringVar(&o.Chart.Version, "version", "", "chart `version` or range (default: the highest)")
	flags.StringVar(&o.Chart.Repo, "repo", "", "`URL` of the repository that has CHART")
	flags.StringVar(&o.Chart.Digest, "digest", "", "accept only the archive with this `sha256:digest`")
	flags.StringVar(&o.Chart.Secret, "chart-secret", "", "`name` of a Secret in trellis-system with username and password, or .dockerconfigjson")
	flags.StringVar(&o.Chart.CASecret, "ca-secret", "", "`name` of a Secret in trellis-system whose ca.crt the chart's server is trusted by")
	flags.BoolVar(&o.Chart.PlainHTTP, "plain-http", false, "reach the OCI registry without TLS")
	addPaceFlags(flags, o)
	return func(args []string) {
		o.Name, o.Chart.Location = args[0], args[1]
		if flags.Changed("selector") {
			o.Selector = &selector
		}
	}
}

// addPaceFlags tells a flag that is left out from one that is empty or zero, which is a mistake.
func addPaceFlags(flags *pflag.FlagSet, o *installer.Options) {
	flags.Func("max-unavailable", "how many shoots may change at once, as `N|P%`; 100% is all (default: one, then 25%)", func(value string) error {
		o.MaxUnavailable = &value
		return nil
	})
	flags.Func("progress-deadline", "the `duration` in which a shoot must become healthy (default 10m)", func(value string) error {
		deadline, err := time.ParseDuration(value)
		if err != nil {
			return errors.New("want a duration such as 90s or 10m")
		}
		o.ProgressDeadline = &deadline
		return nil
	})
}
