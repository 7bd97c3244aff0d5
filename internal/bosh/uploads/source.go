package uploads

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// CheckSource says whether a Director may be told to download from a URL. Its error does not repeat the URL, which may be signed.
func CheckSource(location string, allowed []string) error {
	source, err := url.Parse(location)
	if err != nil || source.User != nil || !isPlain(source.Path) {
		return fmt.Errorf(`spec.url must be a URL without a user, and without "..", "\", ";" or "%%25" in its path`)
	}
	for _, text := range allowed {
		prefix, err := url.Parse(text)
		if err == nil && source.Scheme == prefix.Scheme && strings.EqualFold(source.Host, prefix.Host) &&
			strings.HasPrefix(source.EscapedPath()+"/", strings.TrimSuffix(prefix.EscapedPath(), "/")+"/") {
			return nil
		}
	}
	return fmt.Errorf("spec.url is not under one from which the Director may download: [%s]", strings.Join(allowed, ", "))
}

// isPlain is false for a path that some server would resolve to another folder.
func isPlain(decoded string) bool {
	return !strings.ContainsAny(decoded, `\;%`) && !slices.Contains(strings.Split(decoded, "/"), "..")
}
