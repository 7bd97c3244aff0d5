package crossplane

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// reference is an image reference. The repository includes the registry.
type reference struct{ repository, tag string }

// parseReference accepts any text, as v1's schema does. A colon before the
// last slash belongs to the registry's port.
func parseReference(image string) reference {
	image, _, _ = strings.Cut(image, "@")
	folder, last := path.Split(image)
	name, tag, _ := strings.Cut(last, ":")
	return reference{repository: folder + name, tag: tag}
}

// revisionName is Crossplane's, with a hash of the reference for the image's digest.
func revisionName(p *pkg) string {
	digest := sha256.Sum256([]byte(p.Spec.Package))
	return dnsLabel(fmt.Sprintf("%.50s-%x", p.Name, digest[:6]))
}

var notInLabel = regexp.MustCompile(`[^a-z0-9-]`)

func dnsLabel(text string) string {
	return strings.Trim(fmt.Sprintf("%.63s", notInLabel.ReplaceAllString(text, "-")), "-")
}
