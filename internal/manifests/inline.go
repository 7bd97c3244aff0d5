package manifests

import (
	"bytes"
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/values"
)

const (
	inlineField = "spec.manifests.yaml"
	// maxWrittenInline keeps a deployment readable, and within the annotation of a client-side kubectl apply.
	maxWrittenInline = 128 << 10
)

// FromInline wraps the objects in spec.manifests.yaml.
func FromInline(text string) (*Chart, error) {
	var objects set
	if err := objects.add(inlineField, []byte(text)); err != nil {
		return nil, err
	}
	if secret, path := objects.secretValue(func(pieces []values.Piece) bool { return !slices.ContainsFunc(pieces, isPlaceholder) }); secret != nil {
		return nil, secret.fault(path, "the value of %s does not belong in a spec: write ${resources.NAME.KEY} in its place, or let `trellis install` store the manifests", path[len(path)-1])
	}
	return objects.chart(inlineField)
}

// inline returns the text for spec.manifests.yaml that gives the set's chart. It is empty if the chart has to be stored instead.
func (s *set) inline(chart *Chart) string {
	if s.secretWithData() != "" {
		return ""
	}
	var text bytes.Buffer
	for i, o := range s.sorted() {
		document, err := yaml.Marshal(o.fields)
		if err != nil || text.Len()+len(document) > maxWrittenInline {
			return ""
		}
		if i > 0 {
			text.WriteString("---\n")
		}
		text.Write(document)
	}
	// The YAML library rounds huge numbers, and changes a few control characters.
	if again, err := FromInline(text.String()); err != nil || again.Archive.Digest != chart.Archive.Digest {
		return ""
	}
	return text.String()
}

// secretWithData names the first Secret whose values are not made of placeholders alone, if there is one.
func (s *set) secretWithData() string {
	secret, _ := s.secretValue(func(pieces []values.Piece) bool {
		return slices.ContainsFunc(pieces, func(piece values.Piece) bool { return !isPlaceholder(piece) })
	})
	if secret == nil {
		return ""
	}
	return secret.String()
}

// secretValue finds the first value of a Secret that is not empty, and matches.
func (s *set) secretValue(matches func([]values.Piece) bool) (*object, []string) {
	for _, o := range s.sorted() {
		if !o.isCore("Secret") {
			continue
		}
		for _, field := range []string{"data", "stringData"} {
			entries, _ := o.fields[field].(map[string]any)
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				text, _ := entries[key].(string)
				// The templater reports a placeholder that is not well formed.
				if pieces, _ := values.Split(text); len(pieces) > 0 && matches(pieces) {
					return o, []string{field, key}
				}
			}
		}
	}
	return nil, nil
}
