// Package names makes deterministic, length-safe and collision-free names.
package names

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

const (
	labelLength  = 63
	suffixLength = 12
)

// Join returns a DNS label that reads as its parts and differs for different parts.
func Join(parts ...string) string {
	return Suffixed(strings.Join(parts, "-"), parts...)
}

// Suffixed returns a DNS label that starts with readable and is unique to identity.
func Suffixed(readable string, identity ...string) string {
	return withSuffix(readable, labelLength, identity)
}

// Short is Suffixed with at most limit characters.
func Short(limit int, readable string, identity ...string) string {
	return withSuffix(readable, limit, identity)
}

// Fit returns name if it is a DNS label of at most limit characters, and else a unique one like it.
func Fit(name string, limit int) string {
	if name != "" && len(name) <= limit && name == clean(name) {
		return name
	}
	return withSuffix(name, limit, []string{name})
}

// Digest returns 128 bits of a hash of parts, as hex, which fits a label value.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		// The length keeps "a-b","c" apart from "a","b-c".
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

func withSuffix(readable string, limit int, identity []string) string {
	readable = clean(readable)
	readable = readable[:min(len(readable), limit-suffixLength-1)]
	return strings.TrimLeft(strings.TrimRight(readable, "-")+"-"+Digest(identity...)[:suffixLength], "-")
}

func clean(text string) string {
	return strings.Trim(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '-'
	}, strings.ToLower(text)), "-")
}
