package plan

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/inputs"
	"github.com/trellis-hub/trellis/internal/values"
)

const hidden = "***"

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{6,}={0,2}`)

// Masker takes secrets out of text.
type Masker struct {
	secrets inputs.Secrets
	known   map[string]string
}

// newMasker returns a masker for one goroutine.
func newMasker(secrets ...[]string) *Masker {
	all := slices.Concat(secrets...)
	slices.Sort(all)
	return &Masker{secrets: slices.Compact(all), known: map[string]string{}}
}

// Mask also finds a secret that is too short to look for if it is the whole text, and one inside longer base64.
func (m *Masker) Mask(text string) string {
	if text == "" || len(m.secrets) == 0 {
		return text
	}
	masked, found := m.known[text]
	if found {
		return masked
	}
	if slices.Contains(m.secrets, text) {
		return hidden
	}
	masked = m.secrets.Mask(base64Run.ReplaceAllStringFunc(text, func(run string) string {
		if decoded, err := base64.StdEncoding.DecodeString(run); err == nil && m.Mask(string(decoded)) != string(decoded) {
			return hidden
		}
		return run
	}))
	m.known[text] = masked
	return masked
}

func isSecret(object *unstructured.Unstructured) bool {
	return object != nil && object.GetAPIVersion() == "v1" && object.GetKind() == "Secret"
}

// dataOf returns the decoded values of those objects that are Secrets.
func dataOf(objects ...*unstructured.Unstructured) (data []string) {
	for _, object := range objects {
		if !isSecret(object) {
			continue
		}
		entries, _ := object.Object["data"].(map[string]any)
		for _, entry := range entries {
			text, _ := entry.(string)
			if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
				text = string(decoded)
			}
			data = append(data, text)
		}
	}
	return data
}

// secretTemplates returns the values of a revision that read a Secret, by path.
func secretTemplates(revision *install.DeploymentRevision) map[path][]string {
	sources := []*apiextensionsv1.JSON{revision.Spec.Helm.Values}
	for i := range revision.Spec.Helm.Overrides {
		sources = append(sources, &revision.Spec.Helm.Overrides[i].Values)
	}
	readsSecret := func(reference values.Reference) bool {
		return slices.ContainsFunc(revision.Spec.Resources, func(resource install.NamedResource) bool {
			return resource.Name == reference.Resource() && resource.ResourceRef.Kind == install.KindSecret
		})
	}
	templates := map[path][]string{}
	for _, source := range sources {
		if source == nil {
			continue
		}
		// A revision's values have been checked.
		tree, _ := values.Parse(source.Raw)
		eachLeaf(tree, func(at path, value any) {
			references, _ := values.References(map[string]any{"": value})
			if text, isText := value.(string); isText && slices.ContainsFunc(references, readsSecret) {
				templates[at] = append(templates[at], text)
			}
		})
	}
	return templates
}

// EarlierSecrets finds what revisions took from Secrets in the values of release records.
// The platform no longer has that content once a Secret has changed.
func EarlierSecrets(revisions []install.DeploymentRevision, records []map[string]any) (secrets []string) {
	for i := range revisions {
		if len(revisions[i].Spec.Resources) == 0 {
			continue
		}
		for source, templates := range secretTemplates(&revisions[i]) {
			for _, record := range records {
				eachLeaf(record, func(at path, value any) {
					text, isText := value.(string)
					if !isText || !at.within(source) {
						return
					}
					for _, template := range templates {
						prefix, _, _ := strings.Cut(template, "${")
						suffix := template[strings.LastIndex(template, "}")+1:]
						secrets = append(secrets, strings.TrimSuffix(strings.TrimPrefix(text, prefix), suffix))
					}
				})
			}
		}
	}
	return secrets
}

// Scrambled returns values in which each secret is other text of the same shape, and false if they hold none.
// What then renders differently is derived from a secret, whatever the chart has done to it.
func Scrambled(revision *install.DeploymentRevision, resolved *inputs.Resolved) (map[string]any, bool) {
	if len(resolved.Secrets) == 0 {
		return nil, false
	}
	secrets := slices.SortedFunc(slices.Values(resolved.Secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if secret != "" {
			pairs = append(pairs, secret, strings.Map(nextOfItsKind, secret))
		}
	}
	replacer, templates := strings.NewReplacer(pairs...), secretTemplates(revision)
	tree, _ := rewrite("", resolved.Values, func(at path, value any) (any, bool) {
		for source := range templates {
			if text, isText := value.(string); isText && at.within(source) {
				return replacer.Replace(text), true
			}
		}
		return value, true
	})
	scrambled, ok := tree.(map[string]any)
	return scrambled, ok
}

func nextOfItsKind(r rune) rune {
	for _, span := range [][2]rune{{'a', 'f'}, {'g', 'z'}, {'A', 'F'}, {'G', 'Z'}, {'0', '9'}} {
		if first, last := span[0], span[1]; r >= first && r <= last {
			return first + (r-first+1)%(last-first+1)
		}
	}
	return r
}
