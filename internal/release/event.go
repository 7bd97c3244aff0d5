package release

import (
	"cmp"
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/internal/names"
)

const eventSource = "trellis"

// Tell leaves a warning at an object, for those who see only the shoot.
func (s *Shoot) Tell(ctx context.Context, id ObjectID, uid types.UID, reason, message string) error {
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Name: names.Suffixed(id.Name, id.String(), strconv.FormatInt(now.UnixNano(), 10))},
		InvolvedObject: corev1.ObjectReference{APIVersion: id.Resource.GroupVersion().String(), Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, UID: uid},
		Type:           corev1.EventTypeWarning, Reason: reason, Message: message,
		Source: corev1.EventSource{Component: eventSource}, ReportingController: eventSource, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	_, err := s.core.Events(cmp.Or(id.Namespace, metav1.NamespaceDefault)).Create(ctx, event, metav1.CreateOptions{FieldManager: eventSource})
	return err
}
