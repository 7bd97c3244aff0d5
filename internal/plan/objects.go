package plan

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/release"
)

// Evidence is what has been learnt about one release on one shoot. It holds secrets.
type Evidence struct {
	*release.Preview
	// Again is a second rendering from the same values, and Scrambled one with other secrets. Either may be nil.
	Again, Scrambled []*unstructured.Unstructured
	// Secrets and EarlierSecrets are what the values take, and took, from Secrets.
	Secrets, EarlierSecrets []string
	// Untraced means that there are secrets and no scrambled rendering, so that no diff is safe to show.
	Untraced bool
}

// Masker knows all secrets in the evidence.
func (e *Evidence) Masker() *Masker {
	own := e.LookedUp
	var names strings.Builder
	for _, effect := range e.Effects {
		own = append(slices.Clip(own), effect.Manifest, effect.Before, effect.After)
		names.WriteString(effect.ID.String() + "\n")
	}
	// Charts also keep a user or database that is named after the release in their Secrets, and that is all over the objects.
	data := slices.DeleteFunc(dataOf(own...), func(text string) bool { return strings.Contains(names.String(), text) })
	return newMasker(e.Secrets, e.EarlierSecrets, data)
}

// Objects describes the objects that change, without secrets. Each Diff is the text itself rather than a key.
func (e *Evidence) Objects() (changes []install.ObjectChange) {
	masker := e.Masker()
	for _, effect := range e.Effects {
		v := &view{
			Effect: effect, masker: masker,
			manifest: leavesOf(effect.Manifest), before: leavesOf(effect.Before), after: leavesOf(effect.After),
			again: e.counterpart(effect.Manifest, e.Again), scrambled: e.counterpart(effect.Manifest, e.Scrambled),
		}
		if change, changed := v.describe(); changed {
			if e.Untraced {
				change.Diff = ""
			}
			changes = append(changes, change)
		}
	}
	return changes
}

// counterpart returns the leaves of an object in another rendering, or nil. One whose name varies is found by its position.
func (e *Evidence) counterpart(manifest *unstructured.Unstructured, others []*unstructured.Unstructured) map[path]any {
	position := slices.Index(e.Rendered, manifest)
	if position < 0 {
		return nil
	}
	if other := release.Namesake(manifest, others); other != nil {
		return leavesOf(other)
	}
	if len(others) == len(e.Rendered) {
		return leavesOf(others[position])
	}
	return nil
}

// view is one object in all its states, as leaves.
type view struct {
	release.Effect
	masker                                    *Masker
	manifest, before, after, again, scrambled map[path]any
	// random is set once a random value has been shown.
	random bool
}

var (
	namePath    = pathOf("metadata", "name")
	secretPaths = []path{pathOf("data"), pathOf("stringData")}
	// serverPaths are bookkeeping. kubectl's annotation also repeats a Secret's data.
	serverPaths = []path{
		pathOf("status"), pathOf("metadata", "uid"), pathOf("metadata", "resourceVersion"), pathOf("metadata", "generation"),
		pathOf("metadata", "creationTimestamp"), pathOf("metadata", "managedFields"), pathOf("metadata", "annotations", corev1.LastAppliedConfigAnnotation),
		pathOf("metadata", "annotations", "deprecated.daemonset.template.generation"),
	}
	allocatedPaths = []path{pathOf("spec", "clusterIP"), pathOf("spec", "clusterIPs"), pathOf("spec", "healthCheckNodePort")}
)

func (v *view) describe() (install.ObjectChange, bool) {
	name, _ := v.show(namePath, v.ID.Name, true).(string)
	change := install.ObjectChange{
		APIVersion: v.Manifest.GetAPIVersion(), Kind: v.ID.Kind, Namespace: v.masker.Mask(v.ID.Namespace), Name: name,
		Hook: strings.Join(v.Hook, ","), Unverified: reconciler.Shorten(v.masker.Mask(v.Unverified)), Action: install.ObjectUpdate,
	}
	if v.Err != nil {
		change.Error = reconciler.Shorten(v.maskError())
	}
	switch {
	case v.Kept:
		change.Action = install.ObjectKeep
		return change, true
	case len(v.Hook) > 0:
		change.Action = install.ObjectHook
	case v.Before == nil:
		change.Action = install.ObjectCreate
	case v.After == nil:
		change.Action = install.ObjectDelete
	}
	change.Diff = diffOf(v.tree(v.Before, false), v.tree(v.After, true))
	change.Random = v.random
	return change, change.Diff != "" || change.Error != "" || v.Reverts
}

// maskError also takes out the values that are derived from secrets, since the server repeats what it refuses.
func (v *view) maskError() string {
	var derived []string
	for at, value := range v.manifest {
		if text, isText := value.(string); isText && v.isDerived(at) {
			derived = append(derived, text)
		}
	}
	return v.masker.Mask(newMasker(derived).Mask(v.Err.Error()))
}

// tree returns a state of the object as it may be shown, or nil.
func (v *view) tree(object *unstructured.Unstructured, isAfter bool) any {
	if object == nil {
		return nil
	}
	tree, _ := rewrite("", object.Object, func(at path, value any) (any, bool) {
		if v.isNoise(at, value, object) {
			return nil, false
		}
		return v.show(at, value, isAfter), true
	})
	return v.maskKeys(tree)
}

// isNoise picks what would tell equal changes on two shoots apart.
func (v *view) isNoise(at path, value any, object *unstructured.Unstructured) bool {
	if slices.ContainsFunc(serverPaths, at.within) {
		return true
	}
	if _, fromChart := v.manifest[at]; fromChart {
		return false
	}
	if v.Before != nil && (v.After == nil || reflect.DeepEqual(v.before[at], v.after[at])) {
		return true
	}
	isAllocated := slices.ContainsFunc(allocatedPaths, at.within) || strings.HasSuffix(string(at), separator+"nodePort")
	return v.ID.Kind == "Service" && isAllocated || object.GetUID() != "" && value == string(object.GetUID())
}

// show returns a leaf, or what stands in for it.
func (v *view) show(at path, value any, isAfter bool) any {
	old, existed := v.before[at]
	changed := existed && v.After != nil && !reflect.DeepEqual(old, v.after[at])
	if isAfter && (changed || !existed) && v.differs(v.again, at) {
		v.random = true
		return "(random)"
	}
	shown := v.mask(at, value)
	if isAfter && changed && reflect.DeepEqual(shown, v.mask(at, old)) {
		return fmt.Sprint(shown) + " (changed)"
	}
	return shown
}

func (v *view) mask(at path, value any) any {
	text, isText := value.(string)
	switch {
	case isSecret(v.Manifest) && slices.ContainsFunc(secretPaths, at.within), v.isDerived(at):
		return hidden
	case isText:
		return v.masker.Mask(text)
	}
	// A template without quotes makes a number of a secret.
	if text = fmt.Sprint(value); value != true && value != false && slices.Contains(v.masker.secrets, text) {
		return hidden
	}
	return value
}

func (v *view) differs(other map[path]any, at path) bool {
	value, fromChart := v.manifest[at]
	return other != nil && fromChart && !reflect.DeepEqual(value, other[at])
}

// isDerived reports whether a leaf depends on a secret in a way that searching for its text does not cover.
func (v *view) isDerived(at path) bool {
	if !v.differs(v.scrambled, at) || v.differs(v.again, at) {
		return false
	}
	text, isText := v.manifest[at].(string)
	other, _ := v.scrambled[at].(string)
	scrambled := make([]string, len(v.masker.secrets))
	for i, secret := range v.masker.secrets {
		scrambled[i] = strings.Map(nextOfItsKind, secret)
	}
	return !isText || v.masker.Mask(text) != newMasker(scrambled, v.masker.secrets).Mask(other)
}

func (v *view) maskKeys(node any) any {
	switch typed := node.(type) {
	case map[string]any:
		masked := make(map[string]any, len(typed))
		for key, value := range typed {
			masked[v.masker.Mask(key)] = v.maskKeys(value)
		}
		return masked
	case []any:
		for i, entry := range typed {
			typed[i] = v.maskKeys(entry)
		}
	}
	return node
}
