// Package tasks decides which task a BOSH Deployment needs next, from the hub's record of the last. It is pure.
package tasks

import (
	"encoding/json"
	"slices"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
)

// RecordOf returns a Deployment's record, which has no action if nothing was ever posted.
// A tenant can write the annotation, so nothing in it may say what is touched on the Director.
func RecordOf(d *bosh.Deployment) bosh.Record {
	name := manifest.Name(manifest.KindDeployment, d.Namespace, d.Name)
	known := bosh.Record{DeploymentName: name}
	if d.Status.Record != nil {
		known = *d.Status.Record
	}
	var record bosh.Record
	// Exported YAML brings the annotation of another object, or an older one of this.
	if json.Unmarshal([]byte(d.Annotations[bosh.AnnotationRecord]), &record) == nil &&
		record.DeploymentName == name && record.Serial >= known.Serial && record.ContextID != "" && !record.At.IsZero() {
		return record
	}
	return known
}

// IsOpen reports whether a task may be on its way, queued or running.
func IsOpen(record bosh.Record) bool { return record.Action != "" && record.Result == "" }

// HasUsed reports whether what is on the Director may refer to an object, whatever the spec says by now.
func HasUsed(d *bosh.Deployment, ref string) bool { return slices.Contains(RecordOf(d).Uses, ref) }
