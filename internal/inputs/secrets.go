package inputs

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// Masking anything shorter would garble messages, and give the value away by where it does.
const shortestSecret = 4

// singleQuoted turns Go's quoting into that of the schema validator.
var singleQuoted = strings.NewReplacer(`\"`, `"`, `'`, `\'`)

// inPointer escapes a map key as the paths of a drift report do.
var inPointer = strings.NewReplacer("~", "~0", "/", "~1")

// Secrets are the values of the Secrets that a release reads.
type Secrets []string

// Mask takes the secrets out of a message, also where it has quoted, encoded or split them.
// Templates, schemas and the API server all repeat values in their errors.
func (s Secrets) Mask(message string) string {
	var forms []string
	for _, secret := range s {
		if len(secret) < shortestSecret {
			continue
		}
		// A string always encodes.
		encoded, _ := json.Marshal(secret)
		quoted := inner(strconv.Quote(secret))
		forms = append(forms, secret, inPointer.Replace(secret), quoted, singleQuoted.Replace(quoted), inner(string(encoded)), base64.StdEncoding.EncodeToString([]byte(secret)))
		for line := range strings.Lines(secret) {
			forms = append(forms, strings.TrimSpace(line))
		}
	}
	// The longest first, so that no secret is left half masked by one that it contains.
	slices.SortFunc(forms, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, form := range forms {
		if len(form) >= shortestSecret {
			message = strings.ReplaceAll(message, form, "***")
		}
	}
	return message
}

func inner(quoted string) string { return quoted[1 : len(quoted)-1] }
