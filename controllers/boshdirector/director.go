package boshdirector

import (
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	mcmanager "sigs.k8s.io/multicluster-runtime/pkg/manager"

	bosh "github.com/trellis-hub/trellis/api/bosh/v1alpha1"
	"github.com/trellis-hub/trellis/api/common"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/bosh/director"
	"github.com/trellis-hub/trellis/internal/bosh/directors"
	"github.com/trellis-hub/trellis/internal/bosh/manifest"
	"github.com/trellis-hub/trellis/internal/index"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

const maxInfoLength = 256

type directorHandler struct {
	*reconciler.Controller
	pool *directors.Pool
}

func setupDirectors(manager mcmanager.Manager, options Options) error {
	h := &directorHandler{reconciler.New(manager, "bosh-director"), options.Pool}
	h.pool.OnSilence = h.probeIfTrusted
	reconciler.For(h.Controller, &bosh.Director{}, h, nil)
	h.Watch(&bosh.Compilation{}, reconciler.Itself, reconciler.ReadyChanged)
	h.Watch(&bosh.Upload{}, byLabel, reconciler.Deleted)
	h.Watch(referenced.Metadata(install.KindSecret), h.ofSecret)
	return h.Register(options.Workers)
}

// probeIfTrusted leaves a Director that is known to be down to its backoff.
func (h *directorHandler) probeIfTrusted(name string) {
	if d, _ := directors.Find(context.Background(), h.Client, name); directors.Usable(d) {
		h.Wake(types.NamespacedName{Name: name})
	}
}

func (h *directorHandler) ofSecret(ctx context.Context, secret client.Object) []types.NamespacedName {
	if secret.GetNamespace() != common.HubNamespace {
		return nil
	}
	return append(byLabel(ctx, secret), index.Where(ctx, h.Client, &bosh.DirectorList{}, func(d *bosh.Director) bool {
		return d.Spec.UAAClientSecretRef.Name == secret.GetName()
	})...)
}

func (h *directorHandler) Forget(key types.NamespacedName) { h.pool.Forget(key.Name) }

func (h *directorHandler) Reconcile(ctx context.Context, d *bosh.Director) reconciler.Outcome {
	teams, err := directors.Namespaces(ctx, h.Client, d.Name)
	if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	d.Status.Teams = int32(len(teams))
	return h.probe(ctx, d).Within(d.Spec.CheckInterval.Duration)
}

func (h *directorHandler) probe(ctx context.Context, d *bosh.Director) reconciler.Outcome {
	if _, err := metav1.LabelSelectorAsSelector(&d.Spec.NamespaceSelector); err != nil {
		return reconciler.Stalled("InvalidSpec", "spec.namespaceSelector: %s", err)
	}
	if _, err := h.pool.Connect(d); err != nil {
		return reconciler.Stalled("InvalidSpec", "spec.%s", err)
	}
	hub, err := h.pool.AsHub(ctx, d)
	if errors.Is(err, referenced.ErrMissing) {
		return reconciler.Stalled("SecretNotFound", "%s", err)
	} else if err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	info, err := hub.Info(ctx)
	if err != nil {
		return failure(err)
	}
	if outcome := h.identify(ctx, d, info); !outcome.IsDone() {
		return outcome
	}
	scopes, err := hub.LogIn(ctx)
	if err != nil {
		return failure(err)
	}
	if !slices.Contains(scopes, "clients.admin") || !slices.Contains(scopes, "bosh.admin") && !slices.Contains(scopes, "bosh."+info.UUID+".admin") {
		return reconciler.Stalled("MissingScope", "the UAA client %s needs the authorities bosh.admin and clients.admin, and has [%s]", hub.ID, strings.Join(scopes, ", "))
	}
	configs, err := hub.CloudConfigs(ctx, "")
	if err != nil {
		return failure(err)
	}
	if d.Status.CanCompile = slices.ContainsFunc(configs, compiles); !d.Status.CanCompile {
		return reconciler.Done("Connected", "it answers, but nothing can be deployed until it has a Compilation of the same name")
	}
	return reconciler.Done("Connected", "it answers, and accepts the hub's client")
}

func compiles(config director.CloudConfig) bool {
	return config.Team == "" && manifest.HasCompilation(config.Content)
}

// identify keeps an edited URL, or a second registration, from turning the hub's records against other teams' things.
func (h *directorHandler) identify(ctx context.Context, d *bosh.Director, info director.Info) reconciler.Outcome {
	accepted := d.Annotations[bosh.AnnotationDirectorUUID]
	switch {
	case info.UUID == "" || len(info.UUID+info.Name+info.Version) > maxInfoLength || info.Authentication.Type != "uaa":
		return reconciler.Stalled("NotADirector", "%s is not a BOSH Director that uses UAA", d.Spec.URL)
	case accepted != "" && accepted != info.UUID:
		return reconciler.Stalled("IdentityChanged", "%s is now the Director %s, and was %s; to deploy everything there, remove the annotation %s",
			d.Spec.URL, info.UUID, accepted, bosh.AnnotationDirectorUUID)
	}
	all := &bosh.DirectorList{}
	if err := h.Client.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	for i := range all.Items {
		if other := &all.Items[i]; other.Name != d.Name && other.Annotations[bosh.AnnotationDirectorUUID] == info.UUID && (accepted == "" || isOlder(other, d)) {
			return reconciler.Stalled("Duplicate", "this Director is already registered as %s", other.Name)
		}
	}
	d.Status.Name, d.Status.Version = info.Name, info.Version
	if err := reconciler.Annotate(ctx, h.Client, d, bosh.AnnotationDirectorUUID, info.UUID); err != nil {
		return reconciler.Failed("PlatformError", err)
	}
	return reconciler.Proceed()
}

func isOlder(a, b *bosh.Director) bool {
	return a.CreationTimestamp.Before(&b.CreationTimestamp) || a.CreationTimestamp.Equal(&b.CreationTimestamp) && a.Name < b.Name
}

// failure is for operators, who may see addresses.
func failure(err error) reconciler.Outcome {
	switch {
	case errors.Is(err, director.ErrCredentials):
		return reconciler.Stalled("BadCredentials", "%s: check uaaClient and its Secret", err)
	case errors.Is(err, director.ErrScope):
		return reconciler.Stalled("MissingScope", "%s", err)
	case errors.Is(err, director.ErrNoAnswer):
		return reconciler.Failed("Unreachable", err)
	}
	return reconciler.Failed("DirectorError", err)
}
