// Package capiyaml reads Cluster API manifests into typed objects.
//
// A [Parser] turns sources into an [ObjectLookup], and a [Builder] follows the references between
// the objects. [NewControlPlaneParserAndBuilder] and [NewWorkersParserAndBuilder] give both for one
// provider's types, or with [AnyKind] for every provider. A provider that has more to read wraps a
// builder, or composes its own from the Process functions.
//
// Objects keep the API version that they were written in, v1beta1 or v1beta2, and a file may mix the
// two. [Document.Unstructured] returns an object for the API server, with any edits and with the
// fields that its Go type lacks.
//
// Reading goes on past a fault, and the error is [Problems], which has them all.
package capiyaml

// Limits of a Parser. Beside these, aliases may grow a source by 4 MiB plus 16 times its size.
const (
	// MaxSourceBytes holds for each source, both before and after its variables are replaced.
	MaxSourceBytes = 8 << 20
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 100
)
