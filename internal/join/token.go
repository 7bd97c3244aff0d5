// Package join makes and reads the tokens with which a spoke joins the fleet.
package join

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/trellis-hub/trellis/internal/pki"
)

const (
	tokenPrefix = "trellis1."
	// MaxTokenBytes is far more than any token has.
	MaxTokenBytes = 8 << 10
)

var hashPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// Token is all that a spoke needs to join.
type Token struct {
	// Gateway is its URL, and CA the pin of its authority.
	Gateway   string `json:"gateway"`
	CA        string `json:"ca"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	Secret    string `json:"secret"`
}

// Shoot names the Shoot that the token is for.
func (t Token) Shoot() types.NamespacedName {
	return types.NamespacedName{Namespace: t.Namespace, Name: t.Name}
}

// Hash is all that the platform keeps of the token.
func (t Token) Hash() string { return pki.Hash([]byte(t.Secret)) }

// Encode returns one word that needs no quoting in a shell, in YAML or in helm's --set.
func (t Token) Encode() string {
	data, _ := json.Marshal(t) // Strings always marshal.
	return tokenPrefix + base64.RawURLEncoding.EncodeToString(data)
}

// ParseToken reads a token, also one that was wrapped or quoted on its way. No error repeats it.
func ParseToken(text string) (Token, error) {
	if len(text) > MaxTokenBytes {
		return Token{}, fmt.Errorf("the join token is over %d KiB", MaxTokenBytes>>10)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || r == '"' || r == '\'' {
			return -1
		}
		return r
	}, text)
	encoded, found := strings.CutPrefix(text, tokenPrefix)
	if !found {
		return Token{}, fmt.Errorf("the join token does not start with %q: use what `trellis join-token NAME -o token` prints", tokenPrefix)
	}
	var token Token
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(data, &token) != nil || token.Secret == "" || !hashPattern.MatchString(token.CA) ||
		len(validation.IsDNS1123Label(token.Namespace)) > 0 || len(validation.IsDNS1123Subdomain(token.Name)) > 0 {
		return Token{}, errors.New("the join token is cut short or damaged: copy it again, or make a new one")
	}
	if _, err := ParseGatewayURL(token.Gateway); err != nil {
		return Token{}, fmt.Errorf("the join token's gateway: %w", err)
	}
	return token, nil
}

// ParseGatewayURL accepts only an address at which the gateway itself can end TLS.
func ParseGatewayURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "https" || parsed.Hostname() == "" || parsed.User != nil ||
		strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" || parsed.Fragment != "" {
		return nil, errors.New("want https://HOST[:PORT], with no user, path or query")
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host}, nil
}
