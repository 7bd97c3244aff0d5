package harness

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

var reference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// argsAndEnv resolves variables as a kubelet does: each sees those before it, and the arguments see all.
func (p *Pod) argsAndEnv(t testing.TB) (args, env []string) {
	t.Helper()
	server, err := url.Parse(p.cluster.Config().Host)
	Check(t, err)
	variables := map[string]string{"KUBERNETES_SERVICE_HOST": server.Hostname(), "KUBERNETES_SERVICE_PORT": server.Port()}
	expand := func(text string) string {
		return reference.ReplaceAllStringFunc(p.relocate(text), func(found string) string {
			if found == "$$" {
				return "$"
			}
			if value, known := variables[found[2:len(found)-1]]; known {
				return value
			}
			return found
		})
	}
	if len(p.container().EnvFrom) > 0 {
		t.Fatal("a Pod here has no envFrom")
	}
	for _, variable := range p.container().Env {
		if variable.ValueFrom == nil {
			variables[variable.Name] = expand(variable.Value)
		} else if value, found := p.valueFrom(t, variable.ValueFrom); found {
			variables[variable.Name] = value
		}
	}
	for name, value := range variables {
		env = append(env, name+"="+value)
	}
	for _, arg := range p.container().Args {
		args = append(args, expand(arg))
	}
	return args, env
}

// relocate rewrites a path in a volume, where that is the whole text or follows its first "=".
func (p *Pod) relocate(text string) string {
	if p.InCluster {
		return text
	}
	start := strings.Index(text, "=") + 1
	for _, mount := range p.container().VolumeMounts {
		if strings.HasPrefix(text[start:]+"/", strings.TrimSuffix(mount.MountPath, "/")+"/") {
			return text[:start] + p.root() + text[start:]
		}
	}
	return text
}

func (p *Pod) valueFrom(t testing.TB, source *corev1.EnvVarSource) (value string, found bool) {
	t.Helper()
	key := func(data map[string][]byte, key string, optional *bool) (string, bool) {
		content, found := project(t, data, []corev1.KeyToPath{{Key: key, Path: key}}, optional)[key]
		return string(content), found
	}
	switch {
	case source.SecretKeyRef != nil:
		ref := source.SecretKeyRef
		return key(p.secret(t, ref.Name, ref.Optional), ref.Key, ref.Optional)
	case source.ConfigMapKeyRef != nil:
		ref := source.ConfigMapKeyRef
		return key(p.configMap(t, ref.Name, ref.Optional), ref.Key, ref.Optional)
	case source.FieldRef != nil:
		value, found = map[string]string{"metadata.name": p.Name, "metadata.namespace": p.deployment.Namespace, "status.podIP": loopback}[source.FieldRef.FieldPath]
	case source.ResourceFieldRef != nil && source.ResourceFieldRef.Resource == "limits.memory":
		limit, divisor := p.container().Resources.Limits.Memory().Value(), max(1, source.ResourceFieldRef.Divisor.Value())
		value, found = strconv.FormatInt((limit+divisor-1)/divisor, 10), limit > 0
	}
	if !found {
		t.Fatalf("a Pod here cannot resolve %s", source)
	}
	return value, true
}
