package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

const (
	dirtySuffix = "-dirty"
	// The charts put the version, without its v, into a label.
	maxVersionLength = 1 + 63
	shortHashLength  = 12
)

// checkout is a git work tree.
type checkout struct {
	dir    string
	commit string
	time   time.Time
	dirty  bool
	// tag is the commit's highest version, and ancestorTag the highest in its history. Either may be empty.
	tag, ancestorTag string
}

func openCheckout(ctx context.Context, dir string) (*checkout, error) {
	c := &checkout{dir: dir}
	head, err := c.output(ctx, nil, "git", "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return nil, fmt.Errorf("a release is built from a git checkout: %w", err)
	}
	commit, stamp, _ := strings.Cut(strings.TrimSpace(head), " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return nil, fmt.Errorf("the time of commit %s: %w", commit, err)
	}
	c.commit, c.time = commit, time.Unix(seconds, 0).UTC()

	changes, err := c.output(ctx, nil, "git", "status", "--porcelain", "--untracked-files=normal")
	if err != nil {
		return nil, err
	}
	c.dirty = changes != ""
	if c.tag, err = c.highestTag(ctx, "--points-at"); err != nil {
		return nil, err
	}
	c.ancestorTag, err = c.highestTag(ctx, "--merged")
	return c, err
}

func (c *checkout) highestTag(ctx context.Context, relation string) (string, error) {
	tags, err := c.output(ctx, nil, "git", "tag", relation, "HEAD")
	highest := ""
	for _, tag := range strings.Fields(tags) {
		if checkVersion(tag) == nil && semver.Compare(tag, highest) > 0 {
			highest = tag
		}
	}
	return highest, err
}

// version is what go install reports for the same commit: its tag, or else a pseudo-version.
func (c *checkout) version() string {
	if c.tag != "" && !c.dirty {
		return c.tag
	}
	return c.marked(module.PseudoVersion(semver.Major(c.ancestorTag), c.ancestorTag, c.time, c.commit[:shortHashLength]))
}

func (c *checkout) marked(text string) string {
	if c.dirty {
		return text + dirtySuffix
	}
	return text
}

// checkVersion passes what can be a Go version, a chart's version, an image tag and a label at once.
func checkVersion(version string) error {
	switch {
	case version == "" || semver.Canonical(version) != version:
		return fmt.Errorf("the version %q is not like v1.2.3 or v1.2.3-rc.1", version)
	case len(version) > maxVersionLength || strings.HasSuffix(version, "-"):
		return fmt.Errorf("the version %q cannot be a Kubernetes label, which has at most 63 characters and ends in a letter or digit", version)
	}
	return nil
}

// read returns only files that git tracks, so a kubeconfig left in a folder is never shipped.
func (c *checkout) read(ctx context.Context, paths []string) ([]file, error) {
	listing, err := c.output(ctx, nil, "git", append([]string{"ls-files", "-z", "--stage", "--error-unmatch", "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	var files []file
	for entry := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		attributes, name, _ := strings.Cut(entry, "\t")
		mode, _, _ := strings.Cut(attributes, " ")
		if mode != "100644" && mode != "100755" {
			return nil, fmt.Errorf("%s is a link or a submodule; only regular files can be shipped", name)
		}
		data, err := os.ReadFile(filepath.Join(c.dir, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name: name, data: data, executable: mode == "100755"})
	}
	return files, nil
}

// output runs a program in the checkout, with more variables.
func (c *checkout) output(ctx context.Context, env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(stdout), nil
}
