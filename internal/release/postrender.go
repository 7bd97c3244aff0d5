package release

import (
	"bytes"

	"helm.sh/helm/v4/pkg/postrenderer"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/patches"
)

// postRenderer gets the objects and hooks that a chart has rendered.
type postRenderer struct {
	*operation
	content Content
}

// postRenderer is nil where there is nothing to do, since Helm then spares a round through YAML.
func (o *operation) postRenderer(content Content) postrenderer.PostRenderer {
	if len(content.Patches) == 0 && o.adoption == nil && !o.repeats(content) {
		return nil
	}
	return postRenderer{o, content}
}

func (p postRenderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	objects, err := parsePatched(rendered.String(), p.content.Patches)
	if err == nil && p.repeats(p.content) {
		err = p.keepFirstTry(objects, p.content)
	}
	if err == nil && p.adoption != nil {
		objects, err = p.keepWhatRuns(objects, p.content)
	}
	if err != nil {
		return nil, err
	}
	documents, err := documentsOf(objects)
	return bytes.NewBuffer(bytes.Join(documents, []byte("---\n"))), err
}

func parsePatched(manifest string, with []install.Patch) ([]*unstructured.Unstructured, error) {
	objects, err := parse(manifest)
	if err != nil || len(with) == 0 {
		return objects, err
	}
	documents, err := documentsOf(objects)
	if err == nil {
		documents, err = patches.Apply(documents, with)
	}
	if err != nil {
		return nil, err
	}
	return parse(string(bytes.Join(documents, []byte("---\n"))))
}

func documentsOf(objects []*unstructured.Unstructured) (documents [][]byte, err error) {
	documents = make([][]byte, len(objects))
	for i, object := range objects {
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return nil, err
		}
	}
	return documents, nil
}
