package values

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSubstitutedBytes keeps many placeholders for one large Secret from exhausting memory.
	maxSubstitutedBytes = 8 << 20
	// An error ends up in a status, so it is bounded.
	maxProblems     = 10
	maxProblemRunes = 400
)

// Expand returns values with the placeholders in its strings and keys replaced.
//
// A placeholder is ${shoot.PATH}, ${resources.PATH} or ${extension.PATH}; a
// second $ in front makes it literal, and all other text stays as it is. One
// that is a whole value keeps its type. What it brings in is not scanned again.
//
// The error lists the placeholders that failed, and never holds an input's value.
func Expand(values map[string]any, in Inputs) (map[string]any, error) {
	e := expander{resolve: in.lookup}
	out := e.mapping(values, "")
	if err := e.err(); err != nil {
		return nil, err
	}
	return out, nil
}

// References returns the placeholders that values use, sorted and each once,
// or the syntax errors that Expand would report whatever its inputs.
func References(values map[string]any) ([]Reference, error) {
	seen := map[Reference]bool{}
	e := expander{resolve: func(ref Reference) (any, error) {
		seen[ref] = true
		// No literal key can equal this, so keys clash only if they always would.
		return "\x00" + ref.String(), nil
	}}
	e.mapping(values, "")
	if err := e.err(); err != nil {
		return nil, err
	}
	return slices.SortedFunc(maps.Keys(seen), func(a, b Reference) int {
		return cmp.Or(cmp.Compare(a.Root, b.Root), cmp.Compare(a.Path, b.Path))
	}), nil
}

// expander walks values once, and collects problems instead of stopping at the first.
type expander struct {
	resolve     func(Reference) (any, error)
	substituted int
	problems    []string
}

func (e *expander) value(value any, at string) any {
	switch value := value.(type) {
	case map[string]any:
		return e.mapping(value, at)
	case []any:
		out := make([]any, len(value))
		for i, item := range value {
			out[i] = e.value(item, at+"["+strconv.Itoa(i)+"]")
		}
		return out
	case map[string]string, []string:
		return e.value(clone(value), at)
	case string:
		pieces, _ := e.split(value, at)
		if len(pieces) == 1 && pieces[0].Ref != nil {
			whole, _ := e.lookup(*pieces[0].Ref, at)
			return clone(whole)
		}
		text, _ := e.join(pieces, at)
		return text
	default:
		return value
	}
}

func (e *expander) mapping(in map[string]any, at string) map[string]any {
	out := make(map[string]any, len(in))
	written := make(map[string]string, len(in))
	for _, key := range slices.Sorted(maps.Keys(in)) {
		// Paths show keys as written: an expanded one may hold a secret.
		path := key
		if at != "" {
			path = at + "." + key
		}
		value := e.value(in[key], path)
		pieces, parsed := e.split(key, path)
		expanded, resolved := e.join(pieces, path)
		if !parsed || !resolved {
			continue
		}
		if other, taken := written[expanded]; taken {
			e.fail(path, "the keys %q and %q expand to the same key", other, key)
		}
		written[expanded], out[expanded] = key, value
	}
	return out
}

func (e *expander) split(text, at string) ([]Piece, bool) {
	pieces, err := Split(text)
	if err != nil {
		e.fail(at, "%v", err)
	}
	return pieces, err == nil
}

func (e *expander) join(pieces []Piece, at string) (string, bool) {
	var out strings.Builder
	complete := true
	for _, p := range pieces {
		if p.Ref == nil {
			out.WriteString(p.Text)
			continue
		}
		value, ok := e.lookup(*p.Ref, at)
		switch {
		case !ok:
			complete = false
		case value == nil || isContainer(value):
			e.fail(at, "%s is %s, which can be a whole value but not a key or part of a text", p.Ref, kind(value))
			complete = false
		default:
			out.WriteString(plain(value))
		}
	}
	return out.String(), complete
}

func (e *expander) lookup(ref Reference, at string) (any, bool) {
	if e.substituted > maxSubstitutedBytes {
		return nil, false
	}
	value, err := e.resolve(ref)
	if err != nil {
		e.fail(at, "%s: %v", ref, err)
		return nil, false
	}
	if e.substituted += size(value); e.substituted > maxSubstitutedBytes {
		e.fail(at, "%s: placeholders bring in more than the limit of %d MiB", ref, maxSubstitutedBytes>>20)
		return nil, false
	}
	return value, true
}

func (e *expander) fail(at, format string, args ...any) {
	problem := []rune("at " + at + ": " + fmt.Sprintf(format, args...))
	if len(problem) > maxProblemRunes {
		problem = slices.Concat(problem[:maxProblemRunes/2], []rune("…"), problem[len(problem)-maxProblemRunes/2:])
	}
	e.problems = append(e.problems, string(problem))
}

func (e *expander) err() error {
	if len(e.problems) == 0 {
		return nil
	}
	slices.Sort(e.problems)
	problems := slices.Compact(e.problems)
	if more := len(problems) - maxProblems; more > 0 {
		problems = append(problems[:maxProblems], fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(problems, "; "))
}

// plain prints a scalar without an exponent.
func plain(scalar any) string {
	if f, ok := scalar.(float64); ok {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return fmt.Sprint(scalar)
}

func size(value any) int {
	if text, ok := value.(string); ok {
		return len(text)
	}
	// Inputs are JSON trees, which always encode.
	data, _ := json.Marshal(value)
	return len(data)
}
