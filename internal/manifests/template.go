package manifests

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trellis-hub/trellis/internal/values"
)

// The chart's values hold only placeholders, so no text of an object reaches a revision's spec.
const (
	// wholeValues keep their type.
	wholeValues = "whole"
	// textValues are parts of a text. With textMark in front of each, values.Expand prints or refuses it as such.
	textValues = "text"
	textMark   = "="
)

// placeholders is the chart's values: by wholeValues or textValues, then by what the placeholder reads.
type placeholders map[string]map[string]string

// use is the first place where a placeholder stands.
type use struct {
	reference values.Reference
	where     string
}

// templater writes objects as Helm templates that render to JSON. It has an encoder of its own,
// because a library that one day spelled a character differently would upgrade every release.
type templater struct {
	placeholders placeholders
	uses         []use

	object *object
	out    bytes.Buffer
}

func (t *templater) template(o *object) ([]byte, error) {
	t.object, t.out = o, bytes.Buffer{}
	err := t.value(o.fields, nil)
	t.out.WriteByte('\n')
	return t.out.Bytes(), err
}

func (t *templater) value(value any, path []string) error {
	switch value := value.(type) {
	case map[string]any:
		return t.mapping(value, path)
	case []any:
		t.out.WriteByte('[')
		for i, item := range value {
			t.separate(i)
			if err := t.value(item, append(path, index(i))); err != nil {
				return err
			}
		}
		t.out.WriteByte(']')
	case string:
		return t.text(value, path, t.formOf(path))
	case nil:
		t.out.WriteString("null")
	default:
		fmt.Fprint(&t.out, value)
	}
	return nil
}

func (t *templater) mapping(fields map[string]any, path []string) error {
	t.out.WriteByte('{')
	for i, key := range slices.Sorted(maps.Keys(fields)) {
		t.separate(i)
		path := append(path, key)
		if err := t.text(key, path, asText); err != nil {
			return err
		}
		t.out.WriteString(": ")
		if err := t.value(fields[key], path); err != nil {
			return err
		}
	}
	t.out.WriteByte('}')
	return nil
}

func (t *templater) separate(i int) {
	if i > 0 {
		t.out.WriteByte(',')
	}
}

// form is what a text with placeholders becomes.
type form int

const (
	// asValue lets a placeholder that is the whole text keep its type.
	asValue form = iota
	asText
	asBase64
)

// formOf knows the fields that can only be text, where a number from a shoot's vars would be refused.
func (t *templater) formOf(path []string) form {
	secret, config := t.object.isCore("Secret"), t.object.isCore("ConfigMap")
	switch n := len(path); {
	case n == 2 && (secret && path[0] == "data" || config && path[0] == "binaryData"):
		return asBase64
	case n == 2 && (secret || config),
		n >= 3 && path[n-3] == "metadata" && (path[n-2] == "labels" || path[n-2] == "annotations"),
		n >= 3 && path[n-3] == "env" && path[n-1] == "value":
		return asText
	}
	return asValue
}

func (t *templater) text(text string, path []string, form form) error {
	pieces, err := values.Split(text)
	if err != nil {
		return t.object.fault(path, "%w", err)
	}
	if !slices.ContainsFunc(pieces, isPlaceholder) {
		t.out.WriteByte('"')
		for _, piece := range pieces {
			t.escaped(piece.Text)
		}
		t.out.WriteByte('"')
		return nil
	}
	if len(pieces) == 1 && form == asValue {
		fmt.Fprintf(&t.out, " {{ toJson %s }}", t.read(wholeValues, *pieces[0].Ref, path))
		return nil
	}
	t.out.WriteString(" {{ print")
	for _, piece := range pieces {
		if isPlaceholder(piece) {
			fmt.Fprintf(&t.out, " (trimPrefix %q %s)", textMark, t.read(textValues, *piece.Ref, path))
		} else {
			t.out.WriteString(" " + strconv.QuoteToASCII(piece.Text))
		}
	}
	if form == asBase64 {
		t.out.WriteString(" | b64enc")
	}
	// Go's quoting is YAML's too. Helm deletes "<no value>" from what it has rendered.
	t.out.WriteString(` | quote | replace "<" "\\u003c" }}`)
	return nil
}

func isPlaceholder(piece values.Piece) bool { return piece.Ref != nil }

// escaped writes the inside of a string so that neither Helm nor a YAML parser changes it.
func (t *templater) escaped(text string) {
	for i, r := range text {
		switch {
		case r == '"' || r == '\\':
			t.out.WriteByte('\\')
			t.out.WriteRune(r)
		case r == '\n':
			t.out.WriteString(`\n`)
		case r < ' ', r >= 0x7f && r <= 0x9f, r == '\u2028', r == '\u2029', r == '\ufeff', r == '\ufffe', r == '\uffff',
			strings.HasPrefix(text[i:], "{{"), strings.HasPrefix(text[i:], "<no value>"), r == '{' && i == len(text)-1:
			fmt.Fprintf(&t.out, `\u%04x`, r)
		default:
			t.out.WriteRune(r)
		}
	}
}

// read adds a placeholder to the values, and returns the expression that reads it.
func (t *templater) read(group string, reference values.Reference, path []string) string {
	key, written := string(reference.Root)+"."+reference.Path, reference.String()
	if group == textValues {
		written = textMark + written
	}
	if t.placeholders[group] == nil {
		t.placeholders[group] = map[string]string{}
	}
	if t.placeholders[group][key] == "" {
		t.placeholders[group][key] = written
		t.uses = append(t.uses, use{reference, fmt.Sprintf("%s: %s", t.object.where(path...), t.object.identity)})
	}
	return fmt.Sprintf("(index .Values.%s %+q)", group, key)
}
