package directors

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/names"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const (
	// LabelDirector is on a Director's Uploads, and on the Secrets of its teams.
	LabelDirector = "bosh.trellis.dev/director"
	// LabelNamespace is on a team's Secret.
	LabelNamespace = "bosh.trellis.dev/namespace"

	annotationTeam     = "bosh.trellis.dev/team"
	annotationRotation = "bosh.trellis.dev/rotation"
	annotationSince    = "bosh.trellis.dev/since"
	secretKey          = "secret"
)

// Member is a namespace that has joined a Director. It is stored as a Secret on the platform, which no tenant can change.
type Member struct {
	Namespace, Director string
	// Team is the name of the namespace's Team object.
	Team string
	// Secret is that of the UAA client. Rotation is a digest of the request that it was made for.
	Secret, Rotation string
	Since            time.Time

	resourceVersion string
}

// MemberKey names the Secret of a namespace.
func MemberKey(namespace string) types.NamespacedName {
	return types.NamespacedName{Namespace: common.HubNamespace, Name: names.Join("bosh-team", namespace)}
}

// Member returns nil if a namespace has joined no Director.
func (p *Pool) Member(ctx context.Context, namespace string) (*Member, error) {
	stored, err := p.references.Get(ctx, install.KindSecret, MemberKey(namespace))
	if errors.Is(err, referenced.ErrMissing) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	since, _ := time.Parse(time.RFC3339, stored.Annotations[annotationSince])
	return &Member{
		Namespace: namespace, Director: stored.Labels[LabelDirector], Team: stored.Annotations[annotationTeam],
		Secret: string(stored.Data[secretKey]), Rotation: stored.Annotations[annotationRotation], Since: since, resourceVersion: stored.ResourceVersion,
	}, nil
}

// Rotate gives the member a new secret, which is yet to be stored.
func (m *Member) Rotate(request string) {
	m.Secret, m.Rotation, m.Since = rand.Text(), request, time.Now().Truncate(time.Second)
}

// Store fails if somebody else has written the member since it was read.
func (p *Pool) Store(ctx context.Context, platform client.Client, m *Member) error {
	key := MemberKey(m.Namespace)
	defer p.references.Invalidate(install.KindSecret, key)
	secret := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, ResourceVersion: m.resourceVersion,
			Labels:      map[string]string{LabelDirector: m.Director, LabelNamespace: m.Namespace},
			Annotations: map[string]string{annotationTeam: m.Team, annotationRotation: m.Rotation, annotationSince: reconciler.Stamp(m.Since)},
		},
		Data: map[string][]byte{secretKey: []byte(m.Secret)},
	}
	if m.resourceVersion == "" {
		return platform.Create(ctx, secret)
	}
	return platform.Update(ctx, secret)
}

// Dismiss deletes a namespace's record.
func (p *Pool) Dismiss(ctx context.Context, platform client.Client, namespace string) error {
	key := MemberKey(namespace)
	defer p.references.Invalidate(install.KindSecret, key)
	return client.IgnoreNotFound(platform.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}))
}

// Namespaces lists those that have joined a Director.
func Namespaces(ctx context.Context, platform client.Reader, director string) ([]string, error) {
	secrets := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	err := platform.List(ctx, secrets, client.InNamespace(common.HubNamespace), client.MatchingLabels{LabelDirector: director}, client.HasLabels{LabelNamespace})
	var namespaces []string
	for _, secret := range secrets.Items {
		namespaces = append(namespaces, secret.Labels[LabelNamespace])
	}
	slices.Sort(namespaces)
	return namespaces, err
}
