package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// source is the hub's own code, with types. Other modules come from the compiler's export data.
type source struct {
	positions *token.FileSet
	info      *types.Info
	files     []*ast.File
	own       map[string]*types.Package
	compiled  types.Importer
}

func (s *source) Import(path string) (*types.Package, error) {
	if own := s.own[path]; own != nil {
		return own, nil
	}
	return s.compiled.Import(path)
}

func loadHub(t *testing.T) *source {
	t.Helper()
	list := exec.CommandContext(t.Context(), "go", "list", "-export", "-deps", "-json=ImportPath,Dir,GoFiles,Export,Module", "../../hub")
	// As the binary is built, so that the build cache has every package also in a run with the race detector.
	list.Env, list.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	output, err := list.Output()
	check(t, err)

	exports := map[string]string{}
	s := &source{
		positions: token.NewFileSet(), own: map[string]*types.Package{},
		info: &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}},
	}
	s.compiled = importer.ForCompiler(s.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	// Dependencies are listed first.
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var listed struct {
			ImportPath, Dir, Export string
			GoFiles                 []string
			Module                  struct{ Main bool }
		}
		check(t, decoder.Decode(&listed))
		if !listed.Module.Main {
			exports[listed.ImportPath] = listed.Export
			continue
		}
		var files []*ast.File
		for _, name := range listed.GoFiles {
			file, err := parser.ParseFile(s.positions, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution)
			check(t, err)
			files = append(files, file)
		}
		s.own[listed.ImportPath], err = (&types.Config{Importer: s}).Check(listed.ImportPath, s.positions, files, s.info)
		check(t, err)
		s.files = append(s.files, files...)
	}
	return s
}

func (s *source) field(t *testing.T, path, structure, name string) *types.Var {
	t.Helper()
	pkg, err := s.Import(path)
	check(t, err)
	field, _, _ := types.LookupFieldOrMethod(pkg.Scope().Lookup(structure).Type(), true, pkg, name)
	return field.(*types.Var)
}
