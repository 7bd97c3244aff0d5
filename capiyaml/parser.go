package capiyaml

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Source is a file of YAML documents, in UTF-8 or UTF-16.
type Source struct {
	// Name is what problems call it.
	Name string
	Data []byte
}

// Builder makes something of parsed objects. It should go on past a fault, and return them all.
type Builder interface {
	BuildFromParsed(lookup *ObjectLookup) error
}

// Parser reads sources. The zero value has no mappings. Once it is set up, it is safe for concurrent use.
type Parser struct {
	// Variables, unless nil, replace ${NAME} and ${NAME:=default} as clusterctl does. A value goes
	// into the text as it is, so it can add YAML: check those that come from other people.
	Variables map[string]string

	mappings map[schema.GroupVersionKind]func() client.Object
}

// NewParser returns a parser without mappings.
func NewParser() *Parser { return &Parser{} }

// RegisterMappings adds mappings. It fails for a kind that has another type already.
func (p *Parser) RegisterMappings(mappings ...AnyMapping) error {
	if p.mappings == nil {
		p.mappings = map[schema.GroupVersionKind]func() client.Object{}
	}
	for _, mapping := range mappings {
		kind, empty := mapping.entry()
		switch earlier := p.mappings[kind]; {
		case empty == nil:
		case kind.Kind == "":
			return fmt.Errorf("the mapping to %T names no kind", empty())
		case earlier != nil && reflect.TypeOf(earlier()) != reflect.TypeOf(empty()):
			return fmt.Errorf("%s is mapped to %T, and cannot be to %T too", kind.GroupKind(), earlier(), empty())
		default:
			p.mappings[kind] = empty
		}
	}
	return nil
}

// misspelt returns the mapped kind that one differs from only in case, width or punctuation, or "".
// Such an object would pass for one of an unknown kind, and be left out in silence.
func (p *Parser) misspelt(kind schema.GroupKind) (meant string) {
	letters := strings.TrimFunc(norm.NFKC.String(kind.Kind), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for mapped := range p.mappings {
		if mapped.GroupKind() == kind {
			return ""
		}
		if mapped.Group == kind.Group && strings.EqualFold(mapped.Kind, letters) {
			meant = max(meant, mapped.Kind)
		}
	}
	return meant
}

// Read returns the objects of all sources. With an error, which is Problems, it returns what it
// could read, or nil if a whole source could not be: references into that would seem to dangle.
func (p *Parser) Read(sources ...Source) (*ObjectLookup, error) {
	r := &reading{Parser: p, lookup: newLookup(), missing: map[string]bool{}}
	whole := true
	for _, source := range sources {
		whole = r.read(source) && whole
	}
	if !whole {
		r.lookup = nil
	}
	return r.lookup, r.problems.orNil()
}

// Parse reads the sources, and gives their objects to a builder. The error is Problems, each once and in
// the order of the sources, joined with any other error of the builder's. The builder has the rest even then.
func (p *Parser) Parse(builder Builder, sources ...Source) error {
	var problems Problems
	lookup, err := p.Read(sources...)
	others := problems.collect(err)
	if lookup != nil {
		others = problems.collect(builder.BuildFromParsed(lookup))
	}
	seen := map[Problem]bool{}
	problems = slices.DeleteFunc(problems, func(problem Problem) bool {
		repeated := seen[problem]
		seen[problem] = true
		return repeated
	})
	order := func(problem Problem) int {
		return slices.IndexFunc(sources, func(source Source) bool { return source.Name == problem.File })
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.Line, b.Line)) })
	if len(others) == 0 {
		return problems.orNil()
	}
	return errors.Join(append(others, problems.orNil())...)
}
