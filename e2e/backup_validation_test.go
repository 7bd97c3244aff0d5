//go:build e2e

package e2e

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	extensions "github.com/trellis-hub/trellis/api/extensions/v1alpha1"
	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestBackupValidation(t *testing.T) {
	t.Parallel()
	f := harness.Shared(t)
	// Their shoot does not exist, so they ask nothing of the shared fleet.
	d := depot{f, harness.Namespace}
	bucket := d.bucket(t, "validated", "validated-nowhere", "")
	entry := d.entry(t, "validated", "validated-nowhere", "validated", "")
	defer d.discard(t, entry, bucket)
	harness.Check(t, errors.Join(
		sameAs("a bucket's default", bucket.Spec.DeletionPolicy, extensions.DataRetain), sameAs("an entry's default", entry.Spec.DeletionPolicy, extensions.DataRetain)))

	for _, row := range []struct {
		why           string
		object        client.Object
		spec, refusal string
	}{
		{"the old shoot would keep its object", bucket, `{"shootRef":{"name":"other"}}`, "shootRef cannot change"},
		{"an entry's too", entry, `{"shootRef":{"name":"other"}}`, "shootRef cannot change"},
		{"the data would not move", bucket, `{"provider":{"region":"other"}}`, "provider cannot change"},
		{"a late name would turn Delete on another bucket", bucket, `{"bucketName":"other"}`, "bucketName cannot change"},
		{"or on another bucket's prefix", entry, `{"bucketRef":{"name":"other"}}`, "bucketRef cannot change"},
		{"a Shoot's policies do not apply", bucket, `{"deletionPolicy":"Orphan"}`, "Unsupported value"},
		{"a duration that Go cannot read would break every list", entry, `{"deletionGracePeriod":"7d"}`, "deletionGracePeriod"},
		{"a negative period means nothing", entry, `{"deletionGracePeriod":"-1h"}`, "deletionGracePeriod"},
		{"the period is bounded", entry, `{"deletionGracePeriod":"8761h"}`, "at most 8760h"},
		{"credentials stay in their namespace", bucket, `{"credentialsRef":{"name":"other/keys"}}`, "credentialsRef.name"},
		{"providerConfig is an object", bucket, `{"providerConfig":"text"}`, "providerConfig"},
		{"the rest may change", bucket, `{"deletionPolicy":"Delete","deletionGracePeriod":"1h30m","credentialsRef":{"name":"new"},"providerConfig":{"a":1}}`, ""},
	} {
		t.Run(row.why, func(t *testing.T) {
			patched, _ := row.object.DeepCopyObject().(client.Object)
			err := f.Platform.Patch(t.Context(), patched, client.RawPatch(client.Merge.Type(), []byte(`{"spec":`+row.spec+`}`)), client.DryRunAll)
			if row.refusal == "" {
				harness.Check(t, err)
				return
			}
			if !apierrors.IsInvalid(err) {
				t.Fatalf("want a refusal, have %v", err)
			}
			harness.Contains(t, err.Error(), row.refusal)
		})
	}
}
