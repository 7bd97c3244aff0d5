//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
	"github.com/trellis-hub/trellis/internal/sandbox/process"
)

// blocksOf returns the content of a page's code blocks in one language.
func blocksOf(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	content, err := os.ReadFile(page)
	harness.Check(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(content, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// builtCheckout returns a scratch folder with what the quick start uses of a checkout after `make build`.
func builtCheckout(t *testing.T) string {
	t.Helper()
	makefile, err := os.ReadFile("../Makefile")
	harness.Check(t, err)
	dir := harness.WriteFiles(t, map[string]string{"Makefile": string(makefile)})
	harness.Check(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	harness.Check(t, os.Mkdir(filepath.Join(dir, "bin"), 0o700))
	harness.Check(t, os.Symlink(harness.Binary(t), filepath.Join(dir, "bin", "trellis")))
	return dir
}

// makeRun starts the README's first command, and returns once that has said what to try.
func makeRun(t *testing.T, checkout string) (_ *process.Process, dashboard string) {
	t.Helper()
	line, _, _ := strings.Cut(blocksOf(t, "../README.md", "sh")[0], "#")
	words := strings.Fields(line)
	// The binary is built already.
	cmd := exec.Command(words[0], append(words[1:], "--old-file=build")...)
	cmd.Dir, cmd.Env = checkout, append(os.Environ(), "MAKEFLAGS=")
	p, printed := startUntil(t, cmd, "Ctrl-C stops the sandbox")
	if dashboard = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(printed); dashboard == "" {
		t.Fatalf("no dashboard is named in:\n%s", printed)
	}
	return p, dashboard
}

// terminateChildren spares make itself, so that it ends with the result of its recipe.
func terminateChildren(t *testing.T, parent *process.Process) {
	t.Helper()
	for line := range strings.Lines(harness.Run(t, harness.Command{Path: "ps", Args: []string{"-A", "-o", "pid=", "-o", "ppid="}}).Must(t).Stdout) {
		var pid, parentPID int
		_, err := fmt.Sscan(line, &pid, &parentPID)
		if harness.Check(t, err); parentPID == parent.PID() {
			harness.Check(t, syscall.Kill(pid, syscall.SIGTERM))
		}
	}
}

// runQuickStart types the README's second block into a shell, and returns what that prints.
// Each line must succeed, unless its comment names another exit code.
func runQuickStart(t *testing.T, checkout string) string {
	t.Helper()
	var exports, printed string
	for line := range strings.Lines(blocksOf(t, "../README.md", "sh")[1]) {
		if strings.HasPrefix(line, "export ") {
			exports += line
		}
		want := 0
		if stated := regexp.MustCompile(`# exits with (\d+)`).FindStringSubmatch(line); stated != nil {
			want, _ = strconv.Atoi(stated[1])
		}
		result := harness.Run(t, harness.Command{Path: "/bin/sh", Args: []string{"-ec", exports + line}, Dir: checkout})
		if result.ExitCode != want {
			t.Fatalf("the README promises the exit code %d:\n%s", want, result)
		}
		printed += result.Stdout
	}
	return printed
}
