package charts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// maxSuggestions is how many existing versions an error names.
const maxSuggestions = 5

func parseRange(want string) (*semver.Constraints, error) {
	allowed, err := semver.NewConstraint(cmp.Or(want, "*"))
	if err != nil {
		return nil, invalidf("version %q is neither a version nor a semver range", want)
	}
	return allowed, nil
}

// pickVersion chooses as Helm does: want itself, or else the highest version
// in the range that want describes.
func pickVersion(available []string, want string) (string, error) {
	if want != "" && slices.Contains(available, want) {
		return want, nil
	}
	allowed, err := parseRange(want)
	if err != nil {
		return "", err
	}
	for _, v := range highestFirst(available) {
		if allowed.Check(v) {
			return v.Original(), nil
		}
	}
	return "", unknownVersion(available, want)
}

// unknownVersion is not an ErrInvalid: the version may be about to be published.
func unknownVersion(available []string, want string) error {
	var names []string
	for _, v := range highestFirst(available) {
		names = append(names, v.Original())
	}
	if len(names) == 0 {
		names = available
	}
	if want == "" {
		return fmt.Errorf("there is no stable version, so name one; available: %s", some(names))
	}
	return fmt.Errorf("no version matches %q; available: %s", want, some(names))
}

func highestFirst(names []string) []*semver.Version {
	var versions []*semver.Version
	for _, name := range names {
		if v, err := semver.NewVersion(name); err == nil {
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, func(a, b *semver.Version) int {
		return cmp.Or(b.Compare(a), cmp.Compare(b.Original(), a.Original()))
	})
	return versions
}

// isFullVersion tells 1.2.3 and v1.2.3 from ranges such as 1.2, and from tags such as 20240101.
func isFullVersion(name string) bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(name, "v"))
	return err == nil
}

// requireVersion checks a chart that the URL alone has chosen against the wanted version.
func requireVersion(a *Archive, want string) error {
	if want == "" {
		return nil
	}
	if _, err := pickVersion([]string{a.Version}, want); err != nil {
		return invalidf("the URL leads to version %s, which does not match the wanted version %q", a.Version, want)
	}
	return nil
}

// some lists the first few names, each cut short, because a server chose them.
func some(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	var shown []string
	for _, name := range names[:min(len(names), maxSuggestions)] {
		shown = append(shown, fmt.Sprintf("%.64s", name))
	}
	list := strings.Join(shown, ", ")
	if more := len(names) - len(shown); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}
