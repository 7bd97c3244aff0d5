package main

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	mainPackage    = "./cmd/trellis"
	versionPackage = "github.com/trellis-hub/trellis/internal/cli"
	// buildFlags replace the caller's GOFLAGS. The linker drops debug information, so compiling it would be wasted.
	buildFlags = "-mod=readonly -trimpath -buildvcs=false -gcflags=all=-dwarf=false"
)

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)([-._].*)?$`)

// buildProgram returns the binary, and the licences of the modules in it.
func buildProgram(ctx context.Context, source *checkout, p platform, version string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "trellis-dist-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	env := []string{"GOOS=" + p.os, "GOARCH=" + p.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOWORK=off", "GOFLAGS=" + buildFlags}
	linkerFlags := fmt.Sprintf("-s -w -X %[1]s.version=%[2]s -X %[1]s.commit=%[3]s", versionPackage, version, source.marked(source.commit))
	built := filepath.Join(scratch, "trellis")
	if _, err := source.output(ctx, env, "go", "build", "-ldflags", linkerFlags, "-o", built, mainPackage); err != nil {
		return nil, err
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return nil, err
	}
	if err := p.check(binary); err != nil {
		return nil, err
	}
	licenses, err := readLicenses(ctx, source, env)
	return append(licenses, file{name: "trellis", data: binary, executable: true}), err
}

func readLicenses(ctx context.Context, source *checkout, env []string) ([]file, error) {
	listing, err := source.output(ctx, env, "go", "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	var licenses []file
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listing))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
			return entry.IsDir() || !licenseName.MatchString(entry.Name()) || path.Ext(entry.Name()) == ".go"
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("the module %s has no licence file to ship", module)
		}
		for _, entry := range entries {
			data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			licenses = append(licenses, file{name: path.Join("licenses", module, entry.Name()), data: data})
		}
	}
	return licenses, nil
}
