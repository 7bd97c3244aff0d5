package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var repository = os.DirFS("../..")

// document is a page, read as GitHub reads it.
type document struct {
	// path starts at the repository's root.
	path   string
	source []byte
	root   ast.Node
}

func parse(path string, source []byte) document {
	return document{path, source, goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))}
}

func read(t *testing.T, path string) document {
	t.Helper()
	source, err := fs.ReadFile(repository, path)
	check(t, err)
	return parse(path, source)
}

// manual returns the README, and then every page of docs.
func manual(t *testing.T) []document {
	t.Helper()
	documents := []document{read(t, "README.md")}
	check(t, fs.WalkDir(repository, "docs", func(file string, _ fs.DirEntry, err error) error {
		if path.Ext(file) == ".md" {
			documents = append(documents, read(t, file))
		}
		return err
	}))
	return documents
}

// all returns the nodes of one type at and below root, in order.
func all[N ast.Node](root ast.Node) (found []N) {
	if node, is := root.(N); is {
		found = append(found, node)
	}
	for child := root.FirstChild(); child != nil; child = child.NextSibling() {
		found = append(found, all[N](child)...)
	}
	return found
}

func (d document) text(node ast.Node) string {
	var plain strings.Builder
	for _, piece := range all[*ast.Text](node) {
		plain.Write(piece.Value(d.source))
	}
	return plain.String()
}

// place is FILE:LINE of the block that holds a node.
func (d document) place(node ast.Node) string {
	for node.Type() != ast.TypeBlock || node.Lines().Len() == 0 {
		if node = node.Parent(); node == nil {
			return d.path
		}
	}
	return fmt.Sprintf("%s:%d", d.path, 1+bytes.Count(d.source[:node.Lines().At(0).Start], []byte("\n")))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
