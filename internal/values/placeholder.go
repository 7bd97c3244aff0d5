package values

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Root is the first word of a placeholder.
type Root string

// The roots, one for each field of Inputs.
const (
	RootShoot     Root = "shoot"
	RootResources Root = "resources"
	RootExtension Root = "extension"
)

// Reference is a placeholder: ${shoot.labels.region} has the root "shoot" and
// the path "labels.region". The path is not split, because only the inputs
// can tell which of its dots belong to a key.
type Reference struct {
	Root Root
	Path string
}

// String returns the placeholder as it is written.
func (r Reference) String() string {
	return "${" + string(r.Root) + "." + r.Path + "}"
}

// Resource names the entry of spec.resources that the placeholder reads. It is empty for another root.
func (r Reference) Resource() string {
	if r.Root != RootResources {
		return ""
	}
	name, _, _ := strings.Cut(r.Path, ".")
	return name
}

var opening = regexp.MustCompile(`\$\{(` + string(RootShoot+"|"+RootResources+"|"+RootExtension) + `)\.`)

// Escape returns text that expands to the given text.
func Escape(text string) string { return opening.ReplaceAllString(text, `$$$0`) }

// Piece is literal text, or a placeholder if Ref is set.
type Piece struct {
	Text string
	Ref  *Reference
}

// Split cuts text into literals and placeholders, and undoes the escapes.
func Split(text string) ([]Piece, error) {
	var pieces []Piece
	literal := func(s string) {
		if s != "" {
			pieces = append(pieces, Piece{Text: s})
		}
	}
	for {
		at := opening.FindStringSubmatchIndex(text)
		if at == nil {
			literal(text)
			return pieces, nil
		}
		before, open, root, rest := text[:at[0]], text[at[0]:at[1]], text[at[2]:at[3]], text[at[1]:]
		if unescaped, ok := strings.CutSuffix(before, "$"); ok {
			literal(unescaped + open)
			text = rest
			continue
		}
		path, after, closed := strings.Cut(rest, "}")
		if err := checkPath(path, closed); err != nil {
			return nil, fmt.Errorf("the placeholder that starts with %s %w (write $%s for the literal text)", open, err, open)
		}
		literal(before)
		pieces = append(pieces, Piece{Ref: &Reference{Root: Root(root), Path: path}})
		text = after
	}
}

func checkPath(path string, closed bool) error {
	switch {
	case !closed:
		return errors.New("has no closing }")
	case path == "":
		return errors.New("names no field")
	case strings.ContainsAny(path, "${ \t\r\n"):
		return errors.New("has a space, $ or { before its closing }")
	}
	return nil
}
