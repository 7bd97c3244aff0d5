package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/display"
)

// These are set with -ldflags -X. Without that, the build information has them.
var version, commit string

type versionInfo struct {
	Version   string `json:"version"`
	Commit    string `json:"commit,omitempty"`
	GoVersion string `json:"goVersion"`
	Platform  string `json:"platform"`
}

func (v versionInfo) String() string {
	return fmt.Sprintf("trellis %s (%s, %s)", v.Version, v.GoVersion, v.Platform)
}

func currentVersion() versionInfo {
	info := versionInfo{Version: version, Commit: commit, GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH}
	if build, ok := debug.ReadBuildInfo(); ok {
		info.Version = cmp.Or(info.Version, build.Main.Version)
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				info.Commit = cmp.Or(info.Commit, setting.Value)
			}
		}
	}
	info.Version = cmp.Or(info.Version, "(devel)")
	return info
}

func newVersion(a *app) *cobra.Command {
	var output display.Format
	cmd := &cobra.Command{
		Use:   "version",
		Short: "Print this program's version",
		Args:  arguments(),
		RunE: func(*cobra.Command, []string) error {
			info := currentVersion()
			if output != display.Text {
				return output.Value(a.Out, info)
			}
			display.Say(a.Out, "%s", info)
			return nil
		},
	}
	addOutput(cmd.Flags(), &output, "the version")
	return cmd
}
