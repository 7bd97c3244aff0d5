package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	chart "helm.sh/helm/v4/pkg/chart/v2"
	"sigs.k8s.io/yaml"

	install "github.com/trellis-hub/trellis/api/install/v1alpha1"
)

// secret is text that must not be printed.
type secret string

// These read a name as lower-case words with dashes between them.
var (
	secretName   = regexp.MustCompile(`passw|passphrase|secret|token|credential|apikey|accesskey|privatekey|dockerconfig|connection-?string|(^|-)(pass|pwd|pw|pin|keys?|auth|authorization|dsn|salt|licen[cs]e|kubeconfig)$`)
	secretParent = regexp.MustCompile(`(^|-)(secrets?|credentials?|passwords?|tokens?|keys|string-data)(-(data|env|vars|files))?$`)
	secretNumber = regexp.MustCompile(`(password|passwd|passphrase|secret|token|(^|-)(pass|pin))$`)
	// A name of this form only says where a secret is, or how it is handled.
	aboutSecret = regexp.MustCompile(`^existing-|pull-secrets?$|^topology-key$|(^|-)(name|names|namespace|ref|path|dir|type|kind|class|enabled|create|ttl|length|policy|provider|version|mode)$`)
	// Below these, "key" is that of a label or of a Secret's entry.
	selects    = regexp.MustCompile(`(tolerations|taints|match-expressions|match-fields|ref|items)$`)
	identifier = regexp.MustCompile(`(tag|digest|sha|sha256|checksum|commit|revision|version|id|hash|name|image|repository|path|url|arn)$`)

	wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	nonWord   = regexp.MustCompile(`[^a-z0-9]+`)
)

var (
	secretText = regexp.MustCompile(`PRIVATE KEY|LS0tLS1CRUdJTi|AGE-SECRET-KEY-|://[^/\s:@]*:[^\s@]+@|://\w{16,}@|\beyJ[\w-]{8,}|\b(AKIA|ASIA)[A-Z0-9]{16}|\b(gh[opsur]_|github_pat_|glpat-|xox[a-z]-|sk_live_|hvs\.)[\w-]{8,}` +
		`|hooks\.slack\.com/|/webhook[s/]\S{16,}|\$2[aby]\$\d\d\$|\$apr1\$|\b(Bearer|Basic) [\w+/=.-]{12,}` +
		`|(?i:(password|passwd|secret|token|(api|access|private|account|secret|routing|service)[_-]?key)["']?[ \t]*[:=][ \t]*["']?[^\s"'{$])`)
	randomText = regexp.MustCompile(`^[\w+/=-]{20,}$`)
	hexText    = regexp.MustCompile(`^[0-9a-fA-F]{32,}$`)
)

func words(name string) string {
	return strings.Trim(nonWord.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1-$2")), "-"), "-")
}

func (p place) name() string {
	if len(p.names) == 0 {
		return ""
	}
	return words(p.names[len(p.names)-1])
}

func (p place) isBelow(parent *regexp.Regexp) bool {
	return len(p.names) > 1 && slices.ContainsFunc(p.names[:len(p.names)-1], func(name string) bool { return parent.MatchString(words(name)) })
}

// looksSecret errs towards yes: a needless reference costs little, and a password in Git costs much.
func looksSecret(at place, text string) bool {
	switch name := at.name(); {
	case text == "":
		return false
	case secretText.MatchString(text):
		return true
	case aboutSecret.MatchString(name), name == "key" && at.isBelow(selects):
		return false
	case secretName.MatchString(name), at.isBelow(secretParent):
		return true
	case identifier.MatchString(name):
		return false
	}
	return hexText.MatchString(text) ||
		randomText.MatchString(text) && strings.ContainsAny(text, "0123456789") && strings.ToLower(text) != text && strings.ToUpper(text) != text
}

func holdsSecret(tree any) (found bool) {
	rewrite(tree, place{}, func(at place, scalar any) any {
		text, _ := scalar.(string)
		found = found || looksSecret(at, text)
		return scalar
	})
	return found
}

func chartHoldsSecret(c *chart.Chart) bool {
	return holdsSecret(c.Values) || slices.ContainsFunc(c.Dependencies(), chartHoldsSecret)
}

func covers(paths []string, at place) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(at.String()+".", path+".") })
}

// Shorter text turns up inside other text by chance.
const minQuoted = 8

// screen returns a release's values with its likely secrets marked, or why it cannot be printed.
func screen(r running, options Options, notes *Notes) (map[string]any, error) {
	var problem error
	hidden := slices.Clone(r.fromSecrets)
	marked := rewrite(r.values, place{}, func(at place, scalar any) any {
		forced := covers(options.Secret, at)
		if !forced && covers(options.NotSecret, at) {
			return scalar
		}
		switch scalar := scalar.(type) {
		case string:
			if scalar != "" && (forced || slices.Contains(r.fromSecrets, scalar) || looksSecret(at, scalar)) {
				hidden = append(hidden, scalar)
				return secret(scalar)
			}
		case float64, int64:
			if forced {
				notes.add(r.shoot, "The number at %s of release %s becomes text, as all that a Secret holds", at, r.Release)
				return secret(encode(scalar))
			}
			if secretNumber.MatchString(at.name()) {
				problem = fmt.Errorf("%s looks secret and is a number, which a Secret cannot hold; give that path to --secret to make it text, or to --not-secret", at)
			}
		}
		return scalar
	})
	quotes := func(text string) bool {
		return slices.ContainsFunc(hidden, func(known string) bool { return len(known) >= minQuoted && strings.Contains(text, known) })
	}
	// A password may also stand in a connection string, under a name that does not give it away.
	screened, _ := rewrite(marked, place{}, func(at place, scalar any) any {
		if text, _ := scalar.(string); quotes(text) && !covers(options.NotSecret, at) {
			return secret(text)
		}
		return scalar
	}).(map[string]any)

	for i, patch := range r.patches {
		if (quotes(patch.Patch) || patchHoldsSecret(patch)) && !slices.Contains(options.NotSecret, "patches") {
			problem = fmt.Errorf("its patch %d looks secret, and patches cannot refer to Secrets; move that to its values, or add --not-secret patches", i+1)
		}
	}
	return screened, problem
}

var secretData = regexp.MustCompile(`\b(data|stringData)\b`)

func patchHoldsSecret(patch install.Patch) bool {
	var tree any
	if yaml.Unmarshal([]byte(patch.Patch), &tree) != nil {
		return secretText.MatchString(patch.Patch)
	}
	object, _ := tree.(map[string]any)
	ofSecret := object["kind"] == install.KindSecret || patch.Target != nil && patch.Target.Kind == install.KindSecret
	return ofSecret && secretData.MatchString(patch.Patch) || holdsSecret(tree)
}
