// Package complete finds the names that a shell offers for a half-typed command.
package complete

import (
	"context"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Line is what has been typed so far.
type Line struct {
	Args []string
	// Namespace is that of -n or of the context.
	Namespace     string
	AllNamespaces bool
	// Class is the value of --class.
	Class string
}

// Source returns candidates in any order. It has no use for errors: whatever fails, there is less to offer.
type Source func(ctx context.Context, cluster client.Reader, line Line) []string

// get reads the object that an argument names, and reports whether that worked.
func (l Line) get(ctx context.Context, cluster client.Reader, arg int, into client.Object) bool {
	return arg < len(l.Args) && cluster.Get(ctx, client.ObjectKey{Namespace: l.Namespace, Name: l.Args[arg]}, into) == nil
}

// shoot is the one that the first argument names, as NAME or NAMESPACE/NAME.
func (l Line) shoot() (key client.ObjectKey, typed bool) {
	if len(l.Args) == 0 {
		return key, false
	}
	if namespace, name, qualified := strings.Cut(l.Args[0], "/"); qualified {
		return client.ObjectKey{Namespace: namespace, Name: name}, true
	}
	return client.ObjectKey{Namespace: l.Namespace, Name: l.Args[0]}, true
}

// outlines lists metadata alone, which is little even of a thousand shoots.
func outlines(ctx context.Context, cluster client.Reader, kind schema.GroupVersionKind, namespace string) []metav1.PartialObjectMetadata {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind)
	if cluster.List(ctx, list, client.InNamespace(namespace)) != nil {
		return nil
	}
	return list.Items
}

func namesOf(objects []metav1.PartialObjectMetadata) (names []string) {
	for i := range objects {
		names = append(names, objects[i].Name)
	}
	return names
}
