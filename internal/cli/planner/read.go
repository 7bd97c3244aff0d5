package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/chartstore"
	"github.com/trellis-hub/trellis/internal/scheme"
	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// A manifest can hold a stored chart.
const maxManifestBytes = 32 << 20

// Manifests are the objects of some files that have a part in a plan.
type Manifests struct {
	objects []manifest
	note    func(format string, args ...any)
}

type manifest struct {
	file   string
	object client.Object
	// raw is the document itself. The typed object would send zeros where the server has defaults.
	raw json.RawMessage
}

// Read refuses unknown fields. What it leaves out, it says through note.
func Read(paths []string, stdin io.Reader, note func(format string, args ...any)) (*Manifests, error) {
	m := &Manifests{note: note}
	decoder := serializer.NewCodecFactory(scheme.New(), serializer.EnableStrict).UniversalDeserializer()
	for _, path := range paths {
		data, err := yamlfile.Read(path, stdin, maxManifestBytes)
		if err != nil {
			return nil, err
		}
		documents, err := yamlfile.Documents(yamlfile.Name(path), data)
		if err != nil {
			return nil, err
		}
		for i, document := range documents {
			if err := m.add(decoder, yamlfile.Name(path), document); err != nil {
				return nil, fmt.Errorf("%s: document %d: %w", yamlfile.Name(path), i+1, err)
			}
		}
	}
	if len(m.objects) == 0 {
		return nil, errors.New("the manifests hold no ControllerRegistration, ControllerDeployment or Shoot; for objects that go to shoots, use `trellis plan NAME FILE`")
	}
	return m, nil
}

func (m *Manifests) add(decoder runtime.Decoder, file string, document json.RawMessage) error {
	var head struct {
		metav1.PartialObjectMetadata
		Type  corev1.SecretType `json:"type"`
		Items []json.RawMessage `json:"items"`
	}
	if err := json.Unmarshal(document, &head); err != nil || head.APIVersion == "" || head.Kind == "" {
		return errors.New("not a Kubernetes object with apiVersion, kind and metadata; for a chart's values, use NAME CHART -f")
	}
	if head.Kind == "List" {
		for _, item := range head.Items {
			if err := m.add(decoder, file, item); err != nil {
				return err
			}
		}
		return nil
	}
	group := head.GroupVersionKind().Group
	if group == install.GroupVersion.Group || group == fleet.GroupVersion.Group || head.Kind == install.KindSecret && head.Type == chartstore.SecretType {
		decoded, _, err := decoder.Decode(document, nil, nil)
		if runtime.IsNotRegisteredError(err) {
			return fmt.Errorf("there is no kind %s in %s", head.Kind, head.APIVersion)
		} else if err != nil {
			return fmt.Errorf("%s %s: %w", head.Kind, head.Name, err)
		}
		switch decoded.(type) {
		case *install.ControllerRegistration, *install.ControllerDeployment, *fleet.Shoot, *corev1.Secret:
			if head.Name == "" {
				return fmt.Errorf("a %s has no metadata.name", head.Kind)
			}
			object, _ := decoded.(client.Object)
			m.objects = append(m.objects, manifest{file: file, object: object, raw: document})
			return nil
		}
	}
	m.note("%s: %s %s has no part in the plan.", file, head.Kind, head.Name)
	return nil
}
