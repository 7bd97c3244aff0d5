package complete

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
	"github.com/trellis-hub/trellis/internal/incident"
)

var shootKind = fleet.GroupVersion.WithKind("Shoot")

// Shoots are those of the namespace, or of all.
func Shoots(ctx context.Context, platform client.Reader, line Line) []string {
	if line.AllNamespaces {
		line.Namespace = ""
	}
	return namesOf(outlines(ctx, platform, shootKind, line.Namespace))
}

// ShootLabels are as KEY=VALUE. They come from all namespaces, as an install's shoots do, or else from the one that the user may read.
func ShootLabels(ctx context.Context, platform client.Reader, line Line) (labels []string) {
	shoots := outlines(ctx, platform, shootKind, "")
	if len(shoots) == 0 {
		shoots = outlines(ctx, platform, shootKind, line.Namespace)
	}
	for i := range shoots {
		for key, value := range shoots[i].Labels {
			labels = append(labels, key+"="+value)
		}
	}
	return labels
}

// Namespaces are those with Shoots for a user who, like a viewer, may not list all.
func Namespaces(ctx context.Context, cluster client.Reader, _ Line) []string {
	names := namesOf(outlines(ctx, cluster, corev1.SchemeGroupVersion.WithKind("Namespace"), ""))
	if len(names) == 0 {
		for _, shoot := range outlines(ctx, cluster, shootKind, "") {
			names = append(names, shoot.Namespace)
		}
	}
	return names
}

// HubSecrets are those in the hub's namespace.
func HubSecrets(ctx context.Context, platform client.Reader, _ Line) []string {
	return namesOf(outlines(ctx, platform, corev1.SchemeGroupVersion.WithKind("Secret"), common.HubNamespace))
}

// Installs are the ControllerRegistrations.
func Installs(ctx context.Context, platform client.Reader, _ Line) []string {
	return namesOf(outlines(ctx, platform, install.GroupVersion.WithKind(install.KindControllerRegistration), ""))
}

// InstallsOnShoot are those of the first argument.
func InstallsOnShoot(ctx context.Context, platform client.Reader, line Line) (names []string) {
	var list install.ControllerInstallationList
	if shoot, typed := line.shoot(); !typed || platform.List(ctx, &list, client.InNamespace(shoot.Namespace), client.MatchingLabels{install.LabelShoot: shoot.Name}) != nil {
		return nil
	}
	for i := range list.Items {
		names = append(names, list.Items[i].Spec.Source.Name)
	}
	return names
}

// Held are the installs with a hold of their own on the shoot of the first argument.
func Held(ctx context.Context, platform client.Reader, line Line) []string {
	return annotated(ctx, platform, line, incident.ParseHoldKey)
}

// Pinned are those with a pin there.
func Pinned(ctx context.Context, platform client.Reader, line Line) []string {
	return annotated(ctx, platform, line, func(key string) (string, bool) { return strings.CutPrefix(key, install.AnnotationPinPrefix) })
}

func annotated(ctx context.Context, platform client.Reader, line Line, parse func(key string) (name string, ok bool)) (names []string) {
	var shoot fleet.Shoot
	if key, typed := line.shoot(); !typed || platform.Get(ctx, key, &shoot) != nil {
		return nil
	}
	for key := range shoot.Annotations {
		if name, ok := parse(key); ok && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Waves are those of the install of the first argument.
func Waves(ctx context.Context, platform client.Reader, line Line) (names []string) {
	var registration install.ControllerRegistration
	if !line.get(ctx, platform, 0, &registration) || registration.Spec.Rollout == nil {
		return nil
	}
	for _, wave := range registration.Spec.Rollout.Waves {
		names = append(names, wave.Name)
	}
	return names
}

// Revisions are those in the history of the install of the second argument.
func Revisions(ctx context.Context, platform client.Reader, line Line) (names []string) {
	var rollout install.Rollout
	if !line.get(ctx, platform, 1, &rollout) {
		return nil
	}
	for _, run := range rollout.Spec.Runs {
		names = append(names, run.Revision)
	}
	return names
}

// BlueprintClasses are the ShootClasses that make clusters.
func BlueprintClasses(ctx context.Context, platform client.Reader, _ Line) (names []string) {
	var list fleet.ShootClassList
	if platform.List(ctx, &list) != nil {
		return nil
	}
	for i := range list.Items {
		if list.Items[i].Spec.Source.Blueprint != nil {
			names = append(names, list.Items[i].Name)
		}
	}
	return names
}

// BlueprintInstances are the clusters that those have made.
func BlueprintInstances(ctx context.Context, platform client.Reader, _ Line) []string {
	return namesOf(outlines(ctx, platform, fleet.GroupVersion.WithKind("BlueprintInstance"), ""))
}
