package livestate

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"maps"

	"github.com/fluxcd/cli-utils/pkg/kstatus/status"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/release"
)

const maxMessageBytes = 500

// Summary is what is kept of an object. The zero value stands for one that does not exist.
type Summary struct {
	// Health is kstatus's verdict, and Message its explanation unless that is Current.
	Health  status.Status
	Message string

	release         install.Release
	resourceVersion string
	// fingerprint changes with anything but status.
	fingerprint uint64
}

// Summarize describes an object that was just read or written.
func Summarize(live release.Live) Summary {
	if live.Object == nil {
		return Summary{}
	}
	return summarize(live.ID.Resource, live.Object, release.OfObject(live.Object))
}

// hasNoStatus picks the resources whose metadata tells all that is needed, so that no Secret's content is watched.
func hasNoStatus(resource schema.GroupVersionResource) bool {
	switch resource.GroupResource().String() {
	case "secrets", "configmaps", "serviceaccounts":
		return true
	}
	return resource.Group == rbacv1.GroupName
}

func summarize(resource schema.GroupVersionResource, object metav1.Object, of install.Release) Summary {
	summary := Summary{Health: status.CurrentStatus, release: of, resourceVersion: object.GetResourceVersion()}
	content := []byte(object.GetResourceVersion())
	if full, ok := object.(*unstructured.Unstructured); ok && !hasNoStatus(resource) {
		content = withoutStatus(full)
		if result, err := status.Compute(full); err != nil {
			summary.Health, summary.Message = status.UnknownStatus, err.Error()
		} else if result.Status != status.CurrentStatus {
			summary.Health, summary.Message = result.Status, explain(full, result)
		}
	} else if object.GetDeletionTimestamp() != nil {
		summary.Health, summary.Message = status.TerminatingStatus, "it is being deleted"
	}
	summary.Message = summary.Message[:min(len(summary.Message), maxMessageBytes)]
	sum := sha256.Sum256(content)
	summary.fingerprint = binary.BigEndian.Uint64(sum[:])
	return summary
}

// explain prefers a failed workload's own words to kstatus's "Progress deadline exceeded".
func explain(object *unstructured.Unstructured, result *status.Result) string {
	if typed, err := status.GetObjectWithConditions(object.Object); err == nil && result.Status == status.FailedStatus {
		for _, condition := range typed.Status.Conditions {
			if condition.Message != "" && (condition.Reason == "ProgressDeadlineExceeded" || condition.Type == "Failed") {
				return condition.Message
			}
		}
	}
	return result.Message
}

func withoutStatus(object *unstructured.Unstructured) []byte {
	fields := maps.Clone(object.Object)
	delete(fields, "status")
	metadata, _ := fields["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	delete(metadata, "resourceVersion")
	delete(metadata, "managedFields")
	fields["metadata"] = metadata
	// What was decoded from JSON encodes again.
	content, _ := json.Marshal(fields)
	return content
}
