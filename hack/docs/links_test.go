package main

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	table "github.com/yuin/goldmark/extension/ast"
)

func (d document) anchors() (anchors []string) {
	seen := map[string]int{}
	for _, heading := range all[*ast.Heading](d.root) {
		name := anchor(d.text(heading))
		if seen[name]++; seen[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, seen[name]-1)
		}
		anchors = append(anchors, name)
	}
	return anchors
}

// resolve returns the file that a link on a page leads to, which is empty for another site.
func resolve(from, destination string) (string, error) {
	link, err := url.Parse(destination)
	if err != nil || link.IsAbs() {
		return "", err
	}
	file := from
	if link.Path != "" {
		file = path.Join(path.Dir(from), link.Path)
	}
	if _, err := fs.Stat(repository, file); err != nil || link.Fragment == "" {
		return file, err
	}
	source, err := fs.ReadFile(repository, file)
	if err == nil && !slices.Contains(parse(file, source).anchors(), link.Fragment) {
		err = fmt.Errorf("%s has no heading for #%s", file, link.Fragment)
	}
	return file, err
}

func TestResolve(t *testing.T) {
	for destination, leads := range map[string]bool{
		"charts.md": true, "charts.md#values": true, "#contributing": true, "../examples": true, "https://example.org/x#y": true,
		"Charts.txt": false, "charts.md#value": false, "#values": false, "../../README.md": false,
	} {
		if _, err := resolve("docs/contributing.md", destination); (err == nil) != leads {
			t.Errorf("%s: the error is %v", destination, err)
		}
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, d := range manual(t) {
		follow := func(node ast.Node, destination []byte) {
			if _, err := resolve(d.path, string(destination)); err != nil {
				t.Errorf("%s: %v", d.place(node), err)
			}
		}
		for _, link := range all[*ast.Link](d.root) {
			follow(link, link.Destination)
		}
		for _, image := range all[*ast.Image](d.root) {
			follow(image, image.Destination)
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	mention := regexp.MustCompile(`(?:^|[^\w/]|\.\./)(docs/[\w/-]+\.md(?:#[a-z][\w-]*)?)`)
	check(t, fs.WalkDir(repository, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (file != "." && strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case strings.HasSuffix(file, "_test.go"), !slices.Contains([]string{".go", ".yaml", ".txt", ".json", ".html", ".tpl"}, path.Ext(file)):
			return nil
		}
		content, err := fs.ReadFile(repository, file)
		if !strings.Contains(string(content), "docs/") {
			return err
		}
		for _, match := range mention.FindAllSubmatch(content, -1) {
			if _, err := resolve("README.md", string(match[1])); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
		return nil
	}))
}

func TestEveryPageIsListed(t *testing.T) {
	documents, listed := manual(t), map[string]bool{}
	// The pages of the API groups are in the table of the API reference.
	for _, index := range []document{documents[0], read(t, folder+"/api.md")} {
		for _, cell := range all[*table.TableCell](index.root) {
			for _, link := range all[*ast.Link](cell) {
				file, _, _ := strings.Cut(string(link.Destination), "#")
				listed[path.Join(path.Dir(index.path), file)] = true
			}
		}
	}
	for _, d := range documents[1:] {
		if !listed[d.path] {
			t.Errorf("the README's table lacks %s", d.path)
		}
	}
}
