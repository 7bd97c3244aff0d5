package display

import (
	"encoding/json"
	"errors"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/scheme"
)

// Format is the value of the flag -o.
type Format string

// The formats.
const (
	Text Format = ""
	JSON Format = "json"
	YAML Format = "yaml"
)

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "json|yaml" }

// Set parses the flag.
func (f *Format) Set(value string) error {
	if *f = Format(value); *f != JSON && *f != YAML {
		return errors.New("want json or yaml")
	}
	return nil
}

// Value prints a value as JSON if f says so, and else as YAML.
func (f *Format) Value(out io.Writer, value any) error {
	if *f == JSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	}
	data, err := yaml.Marshal(value)
	if err != nil {
		return err
	}
	_, err = out.Write(data)
	return err
}

// Objects prints API objects so that kubectl can apply them: YAML as documents,
// and more than one in JSON as a List.
func (f *Format) Objects(out io.Writer, objects ...client.Object) error {
	kinds := scheme.New()
	list := metav1.List{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	for _, object := range objects {
		kind, err := apiutil.GVKForObject(object, kinds)
		if err != nil {
			return err
		}
		object = object.DeepCopyObject().(client.Object)
		object.GetObjectKind().SetGroupVersionKind(kind)
		object.SetManagedFields(nil)
		list.Items = append(list.Items, runtime.RawExtension{Object: object})
	}
	switch {
	case *f == JSON && len(list.Items) == 1:
		return f.Value(out, list.Items[0])
	case *f == JSON:
		return f.Value(out, list)
	}
	var documents printers.YAMLPrinter
	for _, item := range list.Items {
		if err := documents.PrintObj(item.Object, out); err != nil {
			return err
		}
	}
	return nil
}
