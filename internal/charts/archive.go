// Package charts gets Helm charts from folders, archives, registries and
// repositories, and checks that they are fit for the hub to install.
package charts

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

const (
	// MaxPackedBytes is the largest size of a chart archive.
	MaxPackedBytes = 10 << 20
	// MaxUnpackedBytes is the largest size of a chart's files, those in the
	// archives of its subcharts included. Helm limits each file to 5 MiB.
	MaxUnpackedBytes = 64 << 20
)

// Archive is a packed chart that has passed the checks of Open.
type Archive struct {
	// Digest is "sha256:<hex>" of Data.
	Digest string
	// Name, Version and AppVersion come from Chart.yaml.
	Name, Version, AppVersion string
	// Data is the .tgz file.
	Data []byte
}

// Open checks that data is an installable chart within the limits, and that
// validating values against it reads no file and calls no URL. Every error
// matches ErrInvalid and starts with name.
func Open(name string, data []byte) (*Archive, error) {
	loaded, err := load(data)
	if err != nil {
		return nil, invalidf("%s: %w", name, err)
	}
	return newArchive(loaded, data), nil
}

func newArchive(loaded *Loaded, data []byte) *Archive {
	meta := loaded.chart.Metadata
	return &Archive{
		Digest:     Digest(data),
		Name:       meta.Name,
		Version:    meta.Version,
		AppVersion: meta.AppVersion,
		Data:       data,
	}
}

var digestPattern = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

// IsDigest reports whether text has the form of a Digest.
func IsDigest(text string) bool { return digestPattern.MatchString(text) }

// IsArchiveName reports whether a URL's path names an archive, rather than a chart in a repository.
func IsArchiveName(path string) bool {
	return strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")
}

// Digest returns the digest that an Archive of data has.
func Digest(data []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(data))
}
