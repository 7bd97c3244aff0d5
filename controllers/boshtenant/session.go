package boshtenant

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

const (
	reasonNoTeam       = "NoTeam"
	reasonTeamNotReady = "TeamNotReady"
	reasonUnavailable  = "DirectorUnavailable"
	reasonInvalid      = "InvalidSpec"
	reasonInUse        = "InUse"

	seatWait = 50 * time.Millisecond
)

// session is a pass's use of a namespace's Director.
type session struct {
	director *bosh.Director
	// team acts as the namespace's.
	team *director.Client
}

func isReady(object reconciler.Object) bool { return reconciler.IsTrue(object, common.ConditionReady) }

// joined returns the record and the Director of a namespace.
func (c *controller) joined(ctx context.Context, namespace string) (*directors.Member, *bosh.Director, reconciler.Outcome) {
	member, err := c.Pool.Member(ctx, namespace)
	if err != nil {
		return nil, nil, tenancy.Hide(ctx, err)
	}
	if member == nil {
		return nil, nil, c.recordless(ctx, namespace)
	}
	d, err := directors.Find(ctx, c.Platform.Client, member.Director)
	if err != nil {
		return nil, nil, tenancy.Hide(ctx, err)
	}
	if d == nil {
		return nil, nil, unavailable()
	}
	return member, d, reconciler.Proceed()
}

// recordless tells a namespace that has nothing on any Director from one whose record is lost, and yet to be made again.
func (c *controller) recordless(ctx context.Context, namespace string) reconciler.Outcome {
	teams := &bosh.TeamList{}
	if err := c.Client.List(ctx, teams, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
		return tenancy.Hide(ctx, err)
	}
	for i := range teams.Items {
		if team := &teams.Items[i]; hasJoined(team) {
			return reconciler.Waiting(reasonTeamNotReady, "the Team %s has yet to join its Director again", team.Name)
		}
	}
	return reconciler.Waiting(reasonNoTeam, "this namespace has no Team that has joined a Director")
}

// admitted is for new work. What was begun, and any deletion, goes on for a Team that is no longer admitted.
func (c *controller) admitted(ctx context.Context, member *directors.Member) reconciler.Outcome {
	team := &bosh.Team{}
	if err := c.Client.Get(ctx, client.ObjectKey{Namespace: member.Namespace, Name: member.Team}, team); client.IgnoreNotFound(err) != nil {
		return tenancy.Hide(ctx, err)
	}
	if !isReady(team) {
		return reconciler.Waiting(reasonTeamNotReady, "the Team %s is not Ready", member.Team)
	}
	return reconciler.Proceed()
}

// asTeam runs work that calls the Director.
func (c *controller) asTeam(ctx context.Context, member *directors.Member, d *bosh.Director, work func(session) reconciler.Outcome) reconciler.Outcome {
	if !directors.Usable(d) {
		return unavailable()
	}
	connection, err := c.Pool.Connect(d)
	if err != nil {
		return tenancy.Hide(ctx, err)
	}
	leave, seated := connection.Enter()
	if !seated {
		return reconciler.Silent().Within(wait.Jitter(seatWait, 4))
	}
	defer leave()
	return work(session{d, connection.As(manifest.TeamName(member.Namespace), member.Secret)}).Within(d.Spec.CheckInterval.Duration)
}

func unavailable() reconciler.Outcome {
	return reconciler.Waiting(reasonUnavailable, "the Director is paused or cannot be reached; its operators can see why")
}

// failure tells a tenant what kind of fault a request has met. The addresses in it go to the log.
func failure(ctx context.Context, err error) reconciler.Outcome {
	switch {
	case errors.Is(err, director.ErrCredentials):
		return reconciler.Waiting(reasonTeamNotReady, "UAA does not know the Team's secret yet")
	case errors.Is(err, director.ErrScope):
		return reconciler.Failed("MissingScope", fmt.Errorf("the Team's token is valid, but %w; the Director's operators can see to that", err))
	}
	if ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "A request to a Director has failed")
	}
	return reconciler.Failed(reasonUnavailable, errors.New("a request to the Director has failed, and the hub keeps trying; its operators can see the cause"))
}

// isUnknown is true for an outcome that says nothing about the object itself.
func isUnknown(outcome reconciler.Outcome) bool {
	return outcome.Reason == reasonUnavailable || outcome.Reason == reasonTeamNotReady
}

// stillReady leaves an object Ready while nothing can be learned about it, since its VMs run without their Director.
func stillReady(object reconciler.Object, outcome reconciler.Outcome) reconciler.Outcome {
	if isReady(object) && isUnknown(outcome) {
		return reconciler.Silent().AndRetry(outcome)
	}
	return outcome
}

// unlessTeamless lets a deleted object go if its namespace has nothing on any Director.
func unlessTeamless(outcome reconciler.Outcome) reconciler.Outcome {
	if outcome.Reason == reasonNoTeam {
		return reconciler.Proceed()
	}
	return outcome
}
