//go:build e2e

package e2e

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

// This runs the Dockerfile's build line on this machine. It builds no image, and is not parallel because it needs the cores.
func TestDockerfileBuildsAStaticBinary(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the image's binary runs only on Linux")
	}
	dockerfile, err := os.ReadFile("../Dockerfile")
	harness.Check(t, err)
	line := regexp.MustCompile(`(?m)^RUN (.* go build .*)$`).FindSubmatch(dockerfile)
	if line == nil {
		t.Fatal("the Dockerfile has no go build")
	}
	path := filepath.Join(t.TempDir(), "trellis")
	harness.Run(t, harness.Command{
		Path: "sh", Args: []string{"-c", strings.Replace(string(line[1]), "/out/trellis", `"$OUT"`, 1)}, Dir: "..",
		Env: []string{"OUT=" + path, "TARGETOS=linux", "TARGETARCH=" + runtime.GOARCH, "VERSION=v1.2.3", "CGO_ENABLED=1"},
	}).Must(t)

	binary, err := elf.Open(path)
	harness.Check(t, err)
	defer func() { _ = binary.Close() }()
	for _, segment := range binary.Progs {
		if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
			t.Errorf("the binary is linked dynamically: it has %s", segment.Type)
		}
	}
	harness.Contains(t, harness.Run(t, harness.Command{Path: path, Args: []string{"version"}}).Must(t).Stdout, "trellis v1.2.3")
}
