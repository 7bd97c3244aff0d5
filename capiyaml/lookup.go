package capiyaml

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ObjectLookup holds the objects of some sources, in their order.
type ObjectLookup struct {
	documents []*Document
	byKey     map[Key]*Document
	// byName has keys without their namespace.
	byName map[Key][]*Document
	byKind map[schema.GroupKind][]*Document
	// members has control plane Machines by the name of their cluster.
	members map[string][]*Document
	// classes reads each ClusterClass once, however many Clusters use it.
	classes map[*Document]func() (*Class, error)
}

func newLookup() *ObjectLookup {
	return &ObjectLookup{
		byKey: map[Key]*Document{}, byName: map[Key][]*Document{}, byKind: map[schema.GroupKind][]*Document{},
		members: map[string][]*Document{}, classes: map[*Document]func() (*Class, error){},
	}
}

func (k Key) in(namespace string) Key {
	k.Namespace = namespace
	return k
}

func (l *ObjectLookup) add(d *Document) {
	l.documents, l.byKey[d.Key] = append(l.documents, d), d
	l.byName[d.Key.in("")] = append(l.byName[d.Key.in("")], d)
	l.byKind[d.Key.GroupKind()] = append(l.byKind[d.Key.GroupKind()], d)
	switch cluster := d.text("spec", "clusterName"); {
	case d.Key.Group != coreGroup:
	case d.Key.Kind == kindMachine && isControlPlane(d):
		l.members[cluster] = append(l.members[cluster], d)
	case d.Key.Kind == kindClusterClass:
		l.classes[d] = sync.OnceValues(func() (*Class, error) { return readClass(l, d) })
	}
}

// All returns every object, also those of kinds that have no mapping.
func (l *ObjectLookup) All() []*Document { return slices.Clone(l.documents) }

// OfKind returns the objects of a kind, in any version.
func (l *ObjectLookup) OfKind(kind schema.GroupKind) []*Document { return slices.Clone(l.byKind[kind]) }

func (l *ObjectLookup) core(kind string) []*Document {
	return l.byKind[schema.GroupKind{Group: coreGroup, Kind: kind}]
}

// Get returns an object, or nil. One that names no namespace may be applied to any, and so stands in
// for a key in any. A key without a namespace likewise finds the only object of that name.
func (l *ObjectLookup) Get(key Key) *Document {
	if found := cmp.Or(l.byKey[key], l.byKey[key.in("")]); found != nil {
		return found
	}
	if named := l.byName[key]; len(named) == 1 {
		return named[0]
	}
	return nil
}

// Resolve follows the reference at a path of a document, in the form of either version. It returns
// nil if there is none there, and with a Problem if it is incomplete or leads nowhere.
func (l *ObjectLookup) Resolve(from *Document, path ...string) (*Document, error) {
	if from == nil || from.at(path...) == nil {
		return nil, nil
	}
	field := func(name string) string { return from.text(join(path, name)...) }
	version, err := schema.ParseGroupVersion(field("apiVersion"))
	key := Key{Group: cmp.Or(field("apiGroup"), version.Group), Kind: field("kind"), Namespace: cmp.Or(field("namespace"), from.Key.Namespace), Name: field("name")}
	if err != nil || key.Kind == "" || key.Name == "" || field("apiGroup")+field("apiVersion") == "" {
		return nil, from.Problem(ReasonInvalid, "a reference needs kind, name, and apiGroup or apiVersion", path...)
	}
	return l.follow(from, key, path)
}

func (l *ObjectLookup) follow(from *Document, key Key, path []string) (*Document, error) {
	if found := l.Get(key); found != nil {
		return found, nil
	}
	message := fmt.Sprintf("there is no %s in the group %s", key, key.Group)
	if elsewhere := l.byName[key.in("")]; len(elsewhere) > 0 {
		message += fmt.Sprintf("; one of that name is in namespace %s", elsewhere[0].Key.Namespace)
	} else if others := l.byKind[key.GroupKind()]; len(others) > 0 {
		message += fmt.Sprintf("; there is one called %s", others[0].Key.Name)
	}
	return nil, from.Problem(ReasonDanglingReference, message, path...)
}

// ResolveAs is Resolve for an object that must have the Go type T.
func ResolveAs[T client.Object](lookup *ObjectLookup, from *Document, path ...string) (*Typed[T], error) {
	found, err := lookup.Resolve(from, path...)
	if found == nil {
		return nil, err
	}
	return as[T](found, from, path)
}

func as[T client.Object](found, from *Document, path []string) (*Typed[T], error) {
	if found == nil {
		return nil, nil
	}
	value, fits := found.Object.(T)
	if !fits {
		return nil, from.Problem(ReasonWrongType, fmt.Sprintf("%s is read as %T, and this must be a %T", found.Key, found.Object, value), path...)
	}
	return &Typed[T]{Document: found, Value: value}, nil
}
