package importer

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/values"
)

// varsRoot keeps imported vars apart from a Shoot's own.
const varsRoot = "imported"

// setting is one thing that some members have: a value, a chart or a list of patches.
// Merging cannot take a key away, so each member gets only settings that it has, or that one of its own replaces.
type setting struct {
	// slot is what it sets, and content what it sets that to.
	slot, content string
	// members are indexes, in order.
	members []int

	path []string
	// value is as written, and raw as it runs.
	value, raw any
	chart      *install.ChartSource
	patches    []install.Patch
}

// layer is the common part of a deployment, or an override.
type layer struct {
	members []int
	values  map[string]any
	chart   *install.ChartSource
	patches []install.Patch
}

func (l *layer) add(s *setting) {
	l.chart, l.patches = cmp.Or(s.chart, l.chart), append(l.patches, s.patches...)
	if len(s.path) == 0 {
		return
	}
	tree := s.value
	for _, key := range slices.Backward(s.path[1:]) {
		tree = map[string]any{values.Escape(key): tree}
	}
	l.values = values.Merge(l.values, map[string]any{values.Escape(s.path[0]): tree})
}

// factoring splits what the members of one deployment run.
type factoring struct {
	name    string
	members []running
	vault   *vault
	useVars bool

	common    layer
	overrides []layer
	// vars are those that each member needs below varsRoot and name.
	vars []map[string]any
}

func (f *factoring) run() {
	slots := f.collect()
	f.vars = make([]map[string]any, len(f.members))
	var rest []*setting
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		rest = append(rest, f.hoist(slots[slot])...)
	}
	// The first reads better, and the second never has more overrides than there are shoots.
	if f.overrides = bySetting(rest); len(f.overrides) > len(f.members) {
		f.overrides = byMember(rest, len(f.members))
	}
}

// collect returns the different settings of each slot.
func (f *factoring) collect() map[string][]*setting {
	slots, seen := map[string][]*setting{}, map[[2]string]*setting{}
	for i, member := range f.members {
		add := func(s setting) {
			key := [2]string{s.slot, s.content}
			if seen[key] == nil {
				seen[key], slots[s.slot] = &s, append(slots[s.slot], &s)
			}
			seen[key].members = append(seen[key].members, i)
		}
		add(setting{slot: "chart", content: string(encode(member.chart.source)), chart: &member.chart.source})
		if len(member.patches) > 0 {
			add(setting{slot: "patches", content: string(encode(member.patches)), patches: member.patches})
		}
		leaves(member.values, place{}, func(at place, raw any) {
			value := written(raw, at, f.vault)
			add(setting{slot: string(encode(at.path)), content: string(encode(value)), path: at.path, value: value, raw: raw})
		})
	}
	return slots
}

// leaves visits what a merge takes whole: scalars, nulls, lists and empty maps.
func leaves(tree map[string]any, at place, visit func(at place, value any)) {
	for key, value := range tree {
		if below, isMap := value.(map[string]any); isMap && len(below) > 0 {
			leaves(below, at.below(key), visit)
		} else {
			visit(at.below(key), value)
		}
	}
}

// hoist puts into the common layer what it can of one slot, and returns the rest.
func (f *factoring) hoist(variants []*setting) []*setting {
	covered := 0
	for _, variant := range variants {
		covered += len(variant.members)
	}
	usual := slices.MaxFunc(variants, func(a, b *setting) int { return cmp.Compare(len(a.members), len(b.members)) })
	switch {
	case covered < len(f.members), len(variants) > 1 && usual.patches != nil:
		return variants
	case len(variants) > 1 && usual.chart == nil:
		if placeholder := f.placeholder(variants); placeholder != "" {
			f.common.add(&setting{path: usual.path, value: placeholder})
			return nil
		}
		if len(usual.members) == 1 {
			return variants
		}
	}
	f.common.add(usual)
	return slices.DeleteFunc(variants, func(variant *setting) bool { return variant == usual })
}

// placeholder returns one that gives each member its variant, or "".
func (f *factoring) placeholder(variants []*setting) string {
	wanted := make([]any, len(f.members))
	for _, variant := range variants {
		switch variant.raw.(type) {
		case string, bool, float64, int64:
		default:
			return ""
		}
		for _, member := range variant.members {
			wanted[member] = variant.raw
		}
	}
	for _, fact := range slices.Sorted(maps.Keys(f.members[0].facts)) {
		if slices.EqualFunc(f.members, wanted, func(member running, value any) bool { return member.facts[fact] == value }) {
			return "${shoot." + fact + "}"
		}
	}
	if !f.useVars || len(variants) < len(f.members) {
		return ""
	}
	key := unused(keyOf(place{path: variants[0].path}.String(), "_"), func(key string) bool { return f.vars[0][key] != nil })
	for i := range f.members {
		f.vars[i] = values.Merge(f.vars[i], map[string]any{key: wanted[i]})
	}
	return fmt.Sprintf("${shoot.vars.%s.%s.%s}", varsRoot, f.name, key)
}

var plainKey = regexp.MustCompile(`^[-\w]+$`)

// factsOf returns the scalars that ${shoot.…} can read already, and whether vars can be added below varsRoot.
func factsOf(member running) (facts map[string]any, roomForVars bool) {
	facts = map[string]any{"name": member.shoot.Name}
	for key, value := range member.shoot.Labels {
		if key != install.LabelShoot && value != member.shoot.Name {
			facts["labels."+key] = value
		}
	}
	var vars map[string]any
	if member.shoot.Spec.Vars != nil {
		// Vars that are too large have no facts to give.
		vars, _ = values.Parse(member.shoot.Spec.Vars.Raw)
	}
	for key, value := range vars {
		switch value.(type) {
		case string, bool, float64, int64:
			if plainKey.MatchString(key) {
				facts["vars."+key] = value
			}
		}
	}
	_, isMap := vars[varsRoot].(map[string]any)
	return facts, isMap || vars[varsRoot] == nil
}

// bySetting makes an override for each set of members that share a setting.
func bySetting(settings []*setting) (layers []layer) {
	index := map[string]int{}
	for _, s := range settings {
		key := fmt.Sprint(s.members)
		if _, found := index[key]; !found {
			index[key], layers = len(layers), append(layers, layer{members: s.members})
		}
		layers[index[key]].add(s)
	}
	slices.SortFunc(layers, func(a, b layer) int {
		return cmp.Or(cmp.Compare(len(b.members), len(a.members)), slices.Compare(a.members, b.members))
	})
	return layers
}

// byMember makes an override for each set of members that are alike in everything.
func byMember(settings []*setting, members int) []layer {
	has := make([][]int, members)
	for i, s := range settings {
		for _, member := range s.members {
			has[member] = append(has[member], i)
		}
	}
	alike := map[string][]int{}
	for member := range has {
		key := fmt.Sprint(has[member])
		alike[key] = append(alike[key], member)
	}
	var regrouped []*setting
	for _, group := range alike {
		for _, i := range has[group[0]] {
			narrowed := *settings[i]
			narrowed.members = group
			regrouped = append(regrouped, &narrowed)
		}
	}
	return bySetting(regrouped)
}
