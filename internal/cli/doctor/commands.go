package doctor

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/api/common"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/shell"
)

// command returns a line for kubectl, trellis or helm that leads to this cluster as the user's own did.
func (c *cluster) command(program string, args ...string) string {
	words := append([]string{program}, args...)
	if c.Kubeconfig != "" {
		words = append(words, "--kubeconfig", c.Kubeconfig)
	}
	if c.Context != "" && program == "helm" {
		words = append(words, "--kube-context", c.Context)
	} else if c.Context != "" {
		words = append(words, "--context", c.Context)
	}
	return shell.Join(words...)
}

// kubectl returns a line that applies a verb to one object. A resource is named with its group, since other projects have Shoots, Roles and Deployments too.
func (c *cluster) kubectl(verb, resource string, object client.ObjectKey, args ...string) string {
	words := append([]string{verb, resource, object.Name}, args...)
	if object.Namespace != "" {
		words = append(words, "-n", object.Namespace)
	}
	return c.command("kubectl", words...)
}

// restartHub returns the command that does so, if the hub is known to run from a Deployment.
func (e *exam) restartHub() []string {
	if e.hub.deployment == nil {
		return nil
	}
	return []string{e.platform.command("kubectl", "rollout", "restart", "deployment/"+hubName, "-n", common.HubNamespace)}
}

// inspectHub is the same for the commands that show why its Pods fail.
func (e *exam) inspectHub() []string {
	if e.hub.deployment == nil {
		return nil
	}
	return []string{e.platform.kubectl("describe", "deployment", hubKey), e.platform.command("kubectl", "logs", "deployment/"+hubName, "--tail", "50", "-n", common.HubNamespace)}
}

// initCommand prepares the onboarding cluster again.
func (e *exam) initCommand() string {
	args := []string{"init", "--onboarding-kubeconfig", "FILE"}
	if given := e.Onboarding; given != nil {
		if args[2] = given.Kubeconfig; given.Context != "" {
			args = append(args, "--onboarding-context", given.Context)
		}
	}
	if parts := slices.DeleteFunc(slices.Clone(e.hub.Parts), hasOwnFlags); len(parts) > 0 {
		args = append(args, "--enable", strings.Join(parts, ","))
	}
	if secret := e.hub.onboardingSecret; secret != "" && secret != onboarding.DefaultSecret {
		args = append(args, "--secret", secret)
	}
	return e.platform.command("trellis", args...)
}

func (e *exam) joinToken(shoot metav1.Object, flags ...string) []string {
	return []string{e.platform.command("trellis", append([]string{"join-token", shoot.GetName(), "-n", shoot.GetNamespace()}, flags...)...)}
}
