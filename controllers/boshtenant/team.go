package boshtenant

import (
	"context"
	"errors"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
	"github.com/trellis-hub/trellis/internal/tenancy"
)

type teamHandler struct{ *controller }

func setupTeams(manager mcmanager.Manager, options Options) error {
	h := teamHandler{newController(manager, options, "team", &bosh.TeamList{})}
	reconciler.For(h.Controller, &bosh.Team{}, h, nil)
	h.Watch(referenced.Metadata("Namespace"), func(ctx context.Context, namespace client.Object) []types.NamespacedName {
		return h.keys(ctx, namespace.GetName(), always)
	})
	for _, kind := range teamKinds {
		h.Watch(kind.object, h.inNamespace(isDeleted), reconciler.Deleted)
	}
	return h.Register(options.Workers)
}

func (h teamHandler) Reconcile(ctx context.Context, team *bosh.Team) reconciler.Outcome {
	member, memberErr := h.Pool.Member(ctx, team.Namespace)
	offered, offerErr := h.offered(ctx, team.Namespace, member)
	if err := errors.Join(memberErr, offerErr); err != nil {
		return tenancy.Hide(ctx, err)
	}
	if outcome := h.checkOnlyTeam(ctx, team, member); !outcome.IsDone() {
		return outcome
	}
	i := slices.IndexFunc(offered, func(d *bosh.Director) bool { return d.Name == team.Spec.Director })
	if i < 0 {
		return h.deny(ctx, team, member, offered)
	}
	if !directors.Usable(offered[i]) {
		return unavailable()
	}
	if member == nil {
		member = &directors.Member{Namespace: team.Namespace, Director: team.Spec.Director}
	}
	return h.keepClient(ctx, team, member, offered[i])
}

// offered lists the Directors that admit a namespace. One that is being deleted admits no newcomer.
func (h teamHandler) offered(ctx context.Context, name string, member *directors.Member) (offered []*bosh.Director, err error) {
	namespace, all := referenced.Metadata("Namespace"), &bosh.DirectorList{}
	if err := errors.Join(h.Client.Get(ctx, client.ObjectKey{Name: name}, namespace), h.Platform.Client.List(ctx, all, client.UnsafeDisableDeepCopy)); err != nil {
		return nil, err
	}
	for i := range all.Items {
		d := &all.Items[i]
		selector, err := metav1.LabelSelectorAsSelector(&d.Spec.NamespaceSelector)
		if err == nil && selector.Matches(labels.Set(namespace.Labels)) && (!isDeleted(d) || member != nil && member.Director == d.Name) {
			offered = append(offered, d)
		}
	}
	return offered, nil
}

// deny does not tell a Director that is closed from one that does not exist. A member keeps its client, to delete its things with.
func (h teamHandler) deny(ctx context.Context, team *bosh.Team, member *directors.Member, offered []*bosh.Director) reconciler.Outcome {
	var open []string
	for _, d := range offered {
		open = append(open, d.Name)
	}
	slices.Sort(open)
	denied := reconciler.Stalled("Denied", "no Director called %s admits this namespace; those that do are [%s]", team.Spec.Director, strings.Join(open, ", "))
	if member == nil {
		// Without a record or a way to get one, nothing can be undone, so the namespace's objects may go.
		team.Status.TeamName, team.Status.SecretSince = "", nil
	} else if d, _ := directors.Find(ctx, h.Platform.Client, member.Director); d != nil {
		return denied.AndRetry(h.keepClient(ctx, team, member, d))
	}
	return denied
}

// checkOnlyTeam lets a Team take over the record of one that has vanished without its finalizer.
func (h teamHandler) checkOnlyTeam(ctx context.Context, team *bosh.Team, member *directors.Member) reconciler.Outcome {
	if member == nil || owns(team, member) {
		return reconciler.Proceed()
	}
	switch err := h.Live.Get(ctx, client.ObjectKey{Namespace: team.Namespace, Name: member.Team}, &bosh.Team{}); {
	case client.IgnoreNotFound(err) != nil:
		return tenancy.Hide(ctx, err)
	case err == nil && member.Team != team.Name:
		return reconciler.Stalled("SecondTeam", "a namespace has one Team, and this one has %s", member.Team)
	case member.Director != team.Spec.Director:
		return reconciler.Stalled("SecondTeam", "this namespace has not left the Director %s: make a Team for that one, and delete it", member.Director)
	}
	return reconciler.Proceed()
}

func hasJoined(team *bosh.Team) bool { return team.Status.TeamName != "" }

func owns(team *bosh.Team, member *directors.Member) bool {
	return member.Team == team.Name && member.Director == team.Spec.Director
}

// keepClient stores a secret before UAA hears of it, so that a retry cannot leave the two apart.
func (h teamHandler) keepClient(ctx context.Context, team *bosh.Team, member *directors.Member, d *bosh.Director) reconciler.Outcome {
	stored, request := *member, member.Rotation
	if value := team.Annotations[bosh.AnnotationRotate]; value != "" {
		request = names.Digest(value)
	}
	if member.Team = team.Name; member.Secret == "" || request != member.Rotation {
		member.Rotate(request)
	}
	if *member != stored {
		if err := h.Pool.Store(ctx, h.Platform.Client, member); apierrors.IsAlreadyExists(err) {
			return reconciler.Silent().Within(seatWait)
		} else if err != nil {
			return tenancy.Hide(ctx, err)
		}
	}
	return h.asTeam(ctx, member, d, func(s session) reconciler.Outcome {
		hub, err := h.Pool.AsHub(ctx, d)
		if err != nil {
			return tenancy.Hide(ctx, err)
		}
		if err := hub.KeepTeamClient(ctx, s.team.ID, member.Secret); err != nil {
			return failure(ctx, err)
		}
		team.Status.TeamName, team.Status.SecretSince = manifest.TeamName(team.Namespace), &metav1.Time{Time: member.Since}
		return reconciler.Done("Joined", "this namespace is a team of the Director %s", d.Name)
	})
}
