package release

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// repeats reports whether the last attempt had the same content, and failed or was cut off.
func (o *operation) repeats(content Content) bool {
	return o.retrying && (o.rehearsal == nil || !o.rehearsal.anew) && content.Digest != "" && o.history.Last().Applied == content.Digest && o.records.loaded[o.history.Last().Version] != nil
}

// keepFirstTry gives each generated value the one of the last attempt, which a database may have been set up with by now.
func (o *operation) keepFirstTry(rendered []*unstructured.Unstructured, content Content) error {
	again, err := o.renderLater(content)
	if err != nil {
		return err
	}
	attempt := o.records.loaded[o.history.Last().Version]
	manifest := attempt.Manifest
	for _, hook := range attempt.Hooks {
		manifest += "\n---\n" + hook.Manifest
	}
	// What cannot be read was not applied.
	tried, _ := parse(manifest)
	for _, object := range rendered {
		if other, earlier := Namesake(object, again), Namesake(object, tried); other != nil && earlier != nil {
			keepDiffering(object.Object, other.Object, earlier.Object)
		}
	}
	return nil
}
