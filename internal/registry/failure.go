package registry

import (
	"errors"
	"regexp"
)

var numbers = regexp.MustCompile(`[0-9]+`)

// sameFailure reports whether two attempts failed alike. Their errors differ in local
// ports and times, and reporting each would write the Shoot's status all through an outage.
func sameFailure(a, b error) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return errors.Is(a, ErrRefused) == errors.Is(b, ErrRefused) &&
		numbers.ReplaceAllString(a.Error(), "0") == numbers.ReplaceAllString(b.Error(), "0")
}
