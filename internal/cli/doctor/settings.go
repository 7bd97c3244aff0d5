package doctor

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/onboarding"
)

// hubName is that of the chart's Deployment and of the leader's Lease.
const hubName = "trellis-hub"

// The parts that have flags of their own, and are not named by the hub's --enable.
const partGateway, partDashboard = "gateway", "dashboard"

func hasOwnFlags(part string) bool { return part == partGateway || part == partDashboard }

// EnableParts returns the optional parts that the hub's --enable takes.
func EnableParts() []string { return slices.DeleteFunc(optionalParts(), hasOwnFlags) }

var hubKey = client.ObjectKey{Namespace: common.HubNamespace, Name: hubName}

// HubOptions describe a hub that does not run from its chart.
type HubOptions struct {
	// User is its account on the platform, and OnboardingUser that on a separate onboarding cluster.
	User, OnboardingUser string
	// Groups are those of both.
	Groups []string
	// Parts is nil unless it was given.
	Parts    []string
	SkipCRDs bool
}

// settings are how the hub is run, as far as that can be known.
type settings struct {
	HubOptions
	// deployment is nil if there is none, or it is unreadable.
	deployment *appsv1.Deployment
	unreadable error
	// certain is false if Parts is only what the clusters suggest.
	certain            bool
	separateOnboarding bool
	// onboardingSecret holds the hub's kubeconfig for that cluster, if there is such a Secret.
	onboardingSecret string
}

func (s settings) runs(part string) bool { return part == "" || slices.Contains(s.Parts, part) }

func (e *exam) readSettings(ctx context.Context) settings {
	s := settings{onboardingSecret: onboarding.DefaultSecret}
	if e.platform.down == nil {
		s.deployment, s.unreadable = lookup.Find[appsv1.Deployment](ctx, e.platform, hubKey)
	}
	if s.deployment == nil || !s.readPod(&s.deployment.Spec.Template.Spec) {
		e.infer(ctx, &s)
	}
	s.User, s.OnboardingUser = cmp.Or(e.Hub.User, s.User), cmp.Or(e.Hub.OnboardingUser, s.OnboardingUser)
	s.Groups, s.SkipCRDs = e.Hub.Groups, s.SkipCRDs || e.Hub.SkipCRDs
	if e.Hub.Parts != nil {
		// The same list as the hub's must do here.
		s.Parts = slices.DeleteFunc(s.Parts, func(part string) bool { return !hasOwnFlags(part) })
		s.Parts, s.certain = append(s.Parts, e.Hub.Parts...), true
	}
	s.Parts = slices.Compact(slices.Sorted(slices.Values(s.Parts)))
	return s
}

// readPod reports whether the Pod runs a hub.
func (s *settings) readPod(pod *corev1.PodSpec) bool {
	i := slices.IndexFunc(pod.Containers, func(c corev1.Container) bool { return len(c.Args) > 0 && c.Args[0] == "hub" })
	if i < 0 {
		return false
	}
	flags := pflag.NewFlagSet("hub", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	parts, skipCRDs := flags.StringSlice("enable", nil, ""), flags.Bool("skip-crds", false, "")
	gateway, file := flags.String("gateway-addr", "", ""), flags.String("onboarding-kubeconfig", "", "")
	dashboardLogin := flags.Bool("dashboard-require-token", false, "")
	if flags.Parse(pod.Containers[i].Args) != nil {
		return false
	}
	s.User = serviceaccount.MakeUsername(common.HubNamespace, cmp.Or(pod.ServiceAccountName, "default"))
	s.Parts, s.SkipCRDs, s.certain, s.separateOnboarding = *parts, *skipCRDs, true, *file != ""
	if *gateway != "" && *gateway != "0" {
		s.Parts = append(s.Parts, partGateway)
	}
	if *dashboardLogin {
		s.Parts = append(s.Parts, partDashboard)
	}
	s.onboardingSecret = secretAt(pod, &pod.Containers[i], *file)
	return true
}

// secretAt names the Secret that a container's file comes from, or is empty.
func secretAt(pod *corev1.PodSpec, container *corev1.Container, file string) string {
	for _, mount := range container.VolumeMounts {
		for _, volume := range pod.Volumes {
			if volume.Name == mount.Name && volume.Secret != nil && strings.HasPrefix(file, mount.MountPath+"/") {
				return volume.Secret.SecretName
			}
		}
	}
	return ""
}

// infer goes by what a hub leaves on its clusters.
func (e *exam) infer(ctx context.Context, s *settings) {
	for _, part := range optionalParts() {
		of := func(k kind) bool { return k.part == part }
		if e.platform.has(of) || e.given.has(of) {
			s.Parts = append(s.Parts, part)
		}
	}
	if e.platform.down == nil {
		if _, err := join.ReadNotice(ctx, e.platform); err == nil {
			s.Parts = append(s.Parts, partGateway)
		}
	}
	if e.given != nil {
		s.separateOnboarding = !e.given.is(e.platform)
	} else {
		s.separateOnboarding = !e.platform.serves(roleOnboarding)
	}
}
