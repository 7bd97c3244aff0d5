package compat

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
	"strings"
	"testing"
)

const module = "github.com/trellis-hub/trellis/"

// program is a part of the module as the compiler sees it.
type program struct {
	// packages are those that were asked for.
	packages []listedPackage
	files    *token.FileSet
	importer types.Importer
}

type listedPackage struct {
	ImportPath, Dir, Export string
	GoFiles                 []string
	DepOnly                 bool
}

// load takes the types from the build cache, which is quick.
func load(t *testing.T, patterns ...string) *program {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list", "-export", "-deps", "-json=ImportPath,Dir,Export,GoFiles,DepOnly"}, patterns...)...)
	// Without cgo, as the binary is built, so that a test under the race detector compiles nothing again.
	cmd.Dir, cmd.Env, cmd.Stderr = "../..", append(os.Environ(), "CGO_ENABLED=0"), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go list: %v\n%s", err, &stderr)
	}
	p, exports := &program{files: token.NewFileSet()}, map[string]string{}
	var own []string
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var listed listedPackage
		must(t, decoder.Decode(&listed))
		exports[listed.ImportPath] = listed.Export
		if !listed.DepOnly {
			p.packages = append(p.packages, listed)
		}
		if strings.HasPrefix(listed.ImportPath, module) {
			own = append(own, listed.ImportPath)
			// The cache of test results notices only what the test itself has opened.
			_, err := os.ReadDir(listed.Dir)
			must(t, err)
		}
	}
	p.importer = importer.ForCompiler(p.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	// A package that is reached only through another would lack its constants.
	for _, path := range own {
		p.exported(t, path)
	}
	return p
}

func (p *program) exported(t *testing.T, path string) *types.Package {
	t.Helper()
	imported, err := p.importer.Import(path)
	must(t, err)
	return imported
}

// calls returns the type of the last argument in each call of a function, such as (*example.org/a.T).Method.
func (p *program) calls(t *testing.T, function string) (arguments []types.Type) {
	t.Helper()
	for _, listed := range p.packages {
		var files []*ast.File
		for _, name := range listed.GoFiles {
			file, err := parser.ParseFile(p.files, filepath.Join(listed.Dir, name), nil, parser.SkipObjectResolution)
			must(t, err)
			files = append(files, file)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
		_, err := (&types.Config{Importer: p.importer}).Check(listed.ImportPath, p.files, files, info)
		must(t, err)
		for expression := range info.Types {
			call, isCall := expression.(*ast.CallExpr)
			if !isCall {
				continue
			}
			if selector, selects := call.Fun.(*ast.SelectorExpr); selects {
				if called, isFunction := info.Uses[selector.Sel].(*types.Func); isFunction && called.FullName() == function {
					arguments = append(arguments, info.TypeOf(call.Args[len(call.Args)-1]))
				}
			}
		}
	}
	return arguments
}

// compile makes a package of source text that imports nothing.
func compile(t *testing.T, source string) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", "package p\n"+source, 0)
	must(t, err)
	compiled, err := new(types.Config).Check(module+"p", files, []*ast.File{file}, nil)
	must(t, err)
	return compiled
}

func isOwn(object types.Object) bool {
	return object.Pkg() != nil && strings.HasPrefix(object.Pkg().Path(), module)
}

// edit replaces text that must be there once.
func edit(t *testing.T, text, old, replacement string) string {
	t.Helper()
	if strings.Count(text, old) != 1 {
		t.Fatalf("%q is not in the text once", old)
	}
	return strings.Replace(text, old, replacement, 1)
}
