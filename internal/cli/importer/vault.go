package importer

import (
	"fmt"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/trellis-hub/trellis/api/common"
)

// resourceName is what values call a deployment's Secret.
const resourceName = "values"

var notInKey = regexp.MustCompile(`[^-\w]+`)

// vault holds the secrets of one deployment, each under a key that says where it belongs and nothing of its content.
type vault struct {
	keys map[entry]string
	data map[string][]byte
	size int
}

type entry struct {
	path string
	text secret
}

func newVault(members []running) *vault {
	v := &vault{keys: map[entry]string{}, data: map[string][]byte{}}
	var entries []entry
	firstOn, variants := map[entry]string{}, map[string]int{}
	for _, member := range members {
		rewrite(member.values, place{}, func(at place, scalar any) any {
			if text, isSecret := scalar.(secret); isSecret {
				if e := (entry{at.String(), text}); firstOn[e] == "" {
					entries, firstOn[e] = append(entries, e), member.shoot.Name
					variants[e.path]++
				}
			}
			return scalar
		})
	}
	for _, e := range entries {
		key := keyOf(e.path, ".")
		if variants[e.path] > 1 {
			key += "." + firstOn[e]
		}
		key = unused(key, func(key string) bool { return v.data[key] != nil })
		v.keys[e], v.data[key] = key, []byte(e.text)
		v.size += len(key) + len(e.text)
	}
	return v
}

// keyOf returns a path as a key of a Secret or of vars.
func keyOf(path, separator string) string {
	key := strings.Trim(fmt.Sprintf("%.150s", notInKey.ReplaceAllString(path, separator)), separator)
	if key == "" {
		return "value"
	}
	return key
}

// unused numbers a name until it is free.
func unused(name string, taken func(string) bool) string {
	free := name
	for n := 2; taken(free); n++ {
		free = fmt.Sprintf("%s-%d", name, n)
	}
	return free
}

func (v *vault) placeholder(at place, text secret) string {
	return "${resources." + resourceName + "." + v.keys[entry{at.String(), text}] + "}"
}

func (v *vault) secret(deployment string) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: common.HubNamespace, Name: deployment + "-values"}, Data: v.data}
}
