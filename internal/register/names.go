package register

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/trellis-hub/trellis/internal/names"
)

var (
	eksARN    = regexp.MustCompile(`^arn:[^:]*:eks:[^:]*:[^:]*:cluster/`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// IsName reports whether a Shoot can have a name.
func IsName(name string) bool {
	return len(name) <= validation.DNS1123LabelMaxLength && len(validation.IsDNS1123Subdomain(name)) == 0
}

// NamesFor returns a different Shoot name for each context. One that is a valid name keeps it.
func NamesFor(contexts []string) map[string]string {
	chosen, uses := map[string]string{}, map[string]int{}
	for _, context := range contexts {
		name := context
		if !IsName(name) {
			name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(eksARN.ReplaceAllString(name, "")), "-"), "-")
		}
		chosen[context] = name
		uses[name]++
	}
	for context, name := range chosen {
		if !IsName(name) || uses[name] > 1 && name != context {
			chosen[context] = names.Suffixed(name, context)
		}
	}
	return chosen
}
