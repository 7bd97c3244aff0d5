package doctor

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/view/state"
)

const (
	resourceAccessRequests = "accessrequests.fleet.trellis.dev"
	// renewalGrace is the hub's longest wait between two attempts.
	renewalGrace = 2 * time.Minute
)

// checkRenewals finds the tokens of AccessRequests that the hub should have replaced by now.
func (e *exam) checkRenewals(ctx context.Context, c *Check) {
	var list fleet.AccessRequestList
	if err := e.platform.List(ctx, &list, client.InNamespace(e.Namespace)); err != nil {
		c.failedTo("the renewal of tokens", err)
		return
	}
	requests := slices.DeleteFunc(list.Items, func(request fleet.AccessRequest) bool { return !state.NeedsRenewal(&request, e.now) })
	due, unreadable := make([]time.Time, len(requests)), make([]error, len(requests))
	inParallel(len(requests), func(i int) { due[i], unreadable[i] = renewalTime(ctx, e.platform, &requests[i]) })

	for i := range requests {
		request := &requests[i]
		end := request.Status.TokenExpiresAt.Time
		finding := Finding{Severity: Failed, Reason: "TokenExpired", Message: "The tokens of some AccessRequests have ended without a renewal, so their holders are locked out."}
		if end.After(e.now) {
			if due[i].IsZero() || e.now.Before(due[i].Add(renewalGrace)) {
				continue
			}
			finding = Finding{Severity: Warning, Reason: "RenewalOverdue", Message: "The hub is late in renewing the tokens of some AccessRequests."}
		}
		verdict, key := state.Of(request), client.ObjectKeyFromObject(request)
		item := Item{Name: key.String(), Detail: "its token " + e.ends(end)}
		if verdict.State == state.Paused {
			finding.Fix, item.Commands = "They are paused. End the pause.", []string{e.platform.kubectl("annotate", resourceAccessRequests, key, common.AnnotationPaused+"-")}
		} else {
			finding.Fix, item.Commands = "A renewal needs a running hub and a connected shoot, and follows by itself once it has both.", []string{e.platform.kubectl("describe", resourceAccessRequests, key)}
			if verdict.Cause() != "" {
				item.Detail += "; " + verdict.Cause()
			}
		}
		c.found(finding, item)
	}
	unreadable = slices.DeleteFunc(unreadable, func(err error) bool { return err == nil })
	if read := len(requests) - len(unreadable); read > 0 {
		c.looked("the renewal of %s", display.Count(read, "token"))
	}
	if len(unreadable) > 0 {
		c.failedTo("the renewal of "+display.Count(len(unreadable), "token"), unreadable[0])
	}
}

// renewalTime reads the Secret's metadata alone. It is zero if that does not tell.
func renewalTime(ctx context.Context, platform client.Reader, request *fleet.AccessRequest) (time.Time, error) {
	secret := &metav1.PartialObjectMetadata{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	err := platform.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: request.Status.SecretRef.Name}, secret)
	due, _ := time.Parse(time.RFC3339, secret.Annotations[fleet.AnnotationRenewAt])
	return due, client.IgnoreNotFound(err)
}
