package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// maxNameBytes is the limit of Requester.Name in the API.
const maxNameBytes = 1024

// Mark is the value of common.AnnotationAudit for a request or a claim. It keeps one that came from a backup.
func Mark(object metav1.Object) string {
	return cmp.Or(object.GetAnnotations()[common.AnnotationAudit], string(object.GetUID()))
}

// Restored reports whether an object has the mark of another one. The policy checks no name on such an object.
func Restored(object metav1.Object) bool {
	return !strings.HasPrefix(Mark(object), string(object.GetUID()))
}

// RequesterOf says who wrote the spec of an AccessRequest or an AccessClaim. For a tenant's request, that is the tenant.
func RequesterOf(ctx context.Context, live client.Reader, asked metav1.Object) (common.Requester, error) {
	claimed := common.Requester{Name: asked.GetAnnotations()[common.AnnotationRequester], Verified: true}
	if tenant, onBehalf := asked.GetAnnotations()[fleet.AnnotationClaimRequester]; onBehalf {
		if claimed = (common.Requester{}); json.Unmarshal([]byte(tenant), &claimed) != nil {
			claimed = common.Requester{}
		}
	}
	return verify(ctx, live, asked, claimed, asked.GetCreationTimestamp())
}

// verify takes Verified away from a name that was written at a time when nothing checked it.
func verify(ctx context.Context, live client.Reader, object metav1.Object, claimed common.Requester, written metav1.Time) (common.Requester, error) {
	if len(claimed.Name) > maxNameBytes {
		return common.Requester{Name: strings.ToValidUTF8(claimed.Name[:maxNameBytes], "")}, nil
	}
	if claimed.Name == "" || !claimed.Verified || Restored(object) {
		return common.Requester{Name: claimed.Name}, nil
	}
	checked, err := enforced(ctx, live, written)
	return common.Requester{Name: claimed.Name, Verified: checked}, err
}

// Signature returns the annotation that names who gave another one a value.
// It repeats the value, so that it does not pass for the next writer's.
func Signature(user, key, value string) (signatureKey, signatureValue string) {
	return common.AnnotationRequesterPrefix + key, user + "\n" + value
}

// Annotate sets an annotation and signs it, unless the user's name is not known.
func Annotate(metadata *metav1.ObjectMeta, user, key, value string) {
	metav1.SetMetaDataAnnotation(metadata, key, value)
	signatureKey, signature := Signature(user, key, value)
	if delete(metadata.Annotations, signatureKey); user != "" {
		metadata.Annotations[signatureKey] = signature
	}
}

// signer returns who has signed an annotation's present value, or its removal.
func signer(object metav1.Object, key string) string {
	annotations := object.GetAnnotations()
	if user, value, whole := strings.Cut(annotations[common.AnnotationRequesterPrefix+key], "\n"); whole && value == annotations[key] {
		return user
	}
	return ""
}

// SpentSignatures lists the keys of those that sign no value that an object has, and all of a restored object, which
// nothing has checked. Left in place, a spent one would make the policy refuse whoever writes that value again.
func SpentSignatures(object metav1.Object) (keys []string) {
	annotations := object.GetAnnotations()
	for key := range annotations {
		if signed, is := strings.CutPrefix(key, common.AnnotationRequesterPrefix); is && IsRecorded(signed) && (annotations[signed] == "" || signer(object, signed) == "" || Restored(object)) {
			keys = append(keys, key)
		}
	}
	return keys
}
