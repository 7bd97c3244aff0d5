// Package audit is the audit stream: its records, who counts as their requester, and the admission policy behind that.
package audit

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
)

// Schema is in every record. Within it, fields and events are only added.
const Schema = "audit.trellis.dev/v1"

// Event says what a record is about.
type Event string

// The events, which docs/audit.md describes.
const (
	AccessGranted    Event = "access.granted"
	AccessChanged    Event = "access.changed"
	AccessRenewed    Event = "access.renewed"
	AccessRevoked    Event = "access.revoked"
	AccessAbandoned  Event = "access.abandoned"
	HoldPlaced       Event = "hold.placed"
	HoldEnded        Event = "hold.ended"
	PinPlaced        Event = "pin.placed"
	PinEnded         Event = "pin.ended"
	RolloutApproved  Event = "rollout.approved"
	RolloutExpedited Event = "rollout.expedited"
	RolloutPaused    Event = "rollout.paused"
	RolloutResumed   Event = "rollout.resumed"
	RolloutUndone    Event = "rollout.undone"
	RolloutRetried   Event = "rollout.retried"
	RemovalApproved  Event = "removal.approved"
)

// Cause says why something has ended.
type Cause string

// The causes.
const (
	CauseExpired      Cause = "Expired"
	CauseDeleted      Cause = "Deleted"
	CauseShootDeleted Cause = "ShootDeleted"
	CauseLifted       Cause = "Lifted"
	CauseReplaced     Cause = "Replaced"
)

// Record is one line of the stream.
type Record struct {
	Schema string `json:"schema"`
	// ID is the same in a repeat.
	ID        string           `json:"id"`
	Time      metav1.MicroTime `json:"time"`
	Event     Event            `json:"event"`
	Requester common.Requester `json:"requester"`
	Object    Object           `json:"object"`
	Shoot     *Shoot           `json:"shoot,omitempty"`
	From      *metav1.Time     `json:"from,omitempty"`
	Until     *metav1.Time     `json:"until,omitempty"`
	Cause     Cause            `json:"cause,omitempty"`
	Access    *Access          `json:"access,omitempty"`
	Change    Change           `json:"change,omitzero"`
}

// Object is the one on the platform that a record comes from.
type Object struct {
	Kind      string    `json:"kind"`
	Namespace string    `json:"namespace,omitempty"`
	Name      string    `json:"name"`
	UID       types.UID `json:"uid"`
	Restored  bool      `json:"restored,omitempty"`
}

// ObjectOf describes an object of a kind.
func ObjectOf(kind string, object metav1.Object) Object {
	return Object{Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(), Restored: Restored(object)}
}

// Shoot is a shoot as it was at the time of a record.
type Shoot struct {
	Namespace string            `json:"namespace"`
	Name      string            `json:"name"`
	ClusterID string            `json:"clusterID,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
}

// ShootOf describes a Shoot, which is nil if only its name is left.
func ShootOf(key types.NamespacedName, shoot *fleet.Shoot) *Shoot {
	described := &Shoot{Namespace: key.Namespace, Name: key.Name}
	if shoot != nil {
		described.ClusterID, described.Labels = shoot.AcceptedClusterID(), shoot.Labels
	}
	return described
}

// Change is a hold, a pin or a decision about a rollout.
type Change struct {
	Registration string `json:"registration,omitempty"`
	Revision     string `json:"revision,omitempty"`
	Wave         string `json:"wave,omitempty"`
	Run          int32  `json:"run,omitempty"`
	Token        string `json:"token,omitempty"`
	Reason       string `json:"reason,omitempty"`
	HeldObject   string `json:"heldObject,omitempty"`
	Manager      string `json:"manager,omitempty"`
}
