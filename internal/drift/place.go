package drift

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// place is a position in an object, with the managers that own something at or below it.
type place struct {
	// path has field names and list indexes; trail has the keys of a fieldSet.
	path, trail []string
	claims      []claim
}

type claim struct {
	*owner
	below fieldSet
}

func rootOf(owners []*owner) (root place) {
	for _, o := range owners {
		if o.entry.Subresource != "status" {
			root.claims = append(root.claims, claim{owner: o, below: o.fields})
		}
	}
	return root
}

func (p place) child(segment, key string) place {
	child := place{path: append(slices.Clip(p.path), segment), trail: append(slices.Clip(p.trail), key)}
	for _, c := range p.claims {
		if below, owns := c.below[key]; owns {
			child.claims = append(child.claims, claim{owner: c.owner, below: below})
		}
	}
	return child
}

func (p place) field(name string) place { return p.child(name, "f:"+name) }

func (p place) name() string { return p.path[len(p.path)-1] }

func (p place) is(path ...string) bool { return slices.Equal(p.path, path) }

func (p place) ownedBy(test func(*owner) bool) bool {
	return slices.ContainsFunc(p.claims, func(c claim) bool { return test(c.owner) })
}

func (p place) ours() bool { return p.ownedBy((*owner).isOurs) }

func (p place) foreign() bool { return p.ownedBy(func(o *owner) bool { return !o.isOurs() }) }

func (p place) setByProgram() bool {
	return p.ownedBy(func(o *owner) bool { return !o.isOurs() && !o.isPerson() })
}

// atomic reports whether the value here is owned as a whole rather than part by part.
func (p place) atomic() bool {
	return len(p.claims) > 0 && !slices.ContainsFunc(p.claims, func(c claim) bool { return len(c.below) > 0 })
}

// in returns what another version of the object has at this place, or nil. List entries are found by key, since they may have moved.
func (p place) in(value any) any {
	for _, key := range p.trail {
		if name, isField := strings.CutPrefix(key, "f:"); isField {
			fields, _ := value.(map[string]any)
			value = fields[name]
			continue
		}
		var identity any
		if _, raw, _ := strings.Cut(key, ":"); utiljson.Unmarshal([]byte(raw), &identity) != nil {
			return nil
		}
		list := keyedList{keys: map[string]any{key: identity}}
		entries, _ := value.([]any)
		found := slices.IndexFunc(entries, func(entry any) bool { return list.same(entry, identity) })
		if found < 0 {
			return nil
		}
		value = entries[found]
	}
	return value
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

// pointer returns the place as a JSON pointer.
func (p place) pointer() string {
	var pointer strings.Builder
	for _, segment := range p.path {
		pointer.WriteString("/" + pointerEscaper.Replace(segment))
	}
	return pointer.String()
}

// keyedList is a list whose entries are told apart by some of their fields or, in a set, by their value.
type keyedList struct {
	place
	// keys holds those fields or that value for each owned entry, by its key in a fieldSet.
	keys map[string]any
}

func (p place) keyedList() (keyedList, bool) {
	list := keyedList{place: p, keys: map[string]any{}}
	for _, c := range p.claims {
		for key := range c.below {
			var identity any
			if kind, raw, _ := strings.Cut(key, ":"); (kind == "k" || kind == "v") && utiljson.Unmarshal([]byte(raw), &identity) == nil {
				list.keys[key] = identity
			}
		}
	}
	return list, len(list.keys) > 0
}

func (l keyedList) entry(index int, value any) place {
	for key, identity := range l.keys {
		if l.same(value, identity) {
			return l.child(strconv.Itoa(index), key)
		}
	}
	return l.child(strconv.Itoa(index), "")
}

// same reports whether two values are the same entry. The first may lack key fields that have a default.
func (l keyedList) same(partial, complete any) bool {
	a, _ := partial.(map[string]any)
	b, _ := complete.(map[string]any)
	for key, identity := range l.keys {
		if strings.HasPrefix(key, "v:") {
			return reflect.DeepEqual(partial, complete)
		}
		fields, _ := identity.(map[string]any)
		for name := range fields {
			value, present := a[name]
			if !present && name == "protocol" {
				value, present = "TCP", true
			}
			if present && !reflect.DeepEqual(value, b[name]) {
				return false
			}
		}
	}
	return true
}
