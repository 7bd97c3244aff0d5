package charts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	indexFile     = "index.yaml"
	maxIndexBytes = 64 << 20
)

var errIndexSize = fmt.Errorf("larger than the limit of %d MiB", maxIndexBytes>>20)

// index is the little that Fetch needs of a repository's index.
type index struct {
	APIVersion string                  `json:"apiVersion" yaml:"apiVersion"`
	Entries    map[string][]indexEntry `json:"entries" yaml:"entries"`
}

type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest" yaml:"digest"`
	URLs    []string `json:"urls" yaml:"urls"`
}

func findEntry(data []byte, name, version string) (indexEntry, error) {
	idx, err := parseIndex(data, name)
	if err != nil {
		return indexEntry{}, fmt.Errorf("%s is not a chart repository's index: %.200s", indexFile, err.Error())
	}
	entries, ok := idx.Entries[name]
	if !ok {
		return indexEntry{}, fmt.Errorf("the repository has no chart %q; available: %s", name, some(slices.Sorted(maps.Keys(idx.Entries))))
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	picked, err := pickVersion(versions, version)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[slices.Index(versions, picked)], nil
}

// parseIndex may leave out the versions of all charts but the named one.
func parseIndex(data []byte, name string) (index, error) {
	var idx index
	var err error
	if json.Valid(data) {
		err = json.Unmarshal(data, &idx)
	} else if yaml.Unmarshal(withoutOtherCharts(data, name), &idx) != nil {
		// The cut may have taken an anchor with it.
		idx = index{}
		err = yaml.Unmarshal(data, &idx)
	}
	if err == nil && idx.APIVersion == "" {
		err = errors.New("it has no apiVersion")
	}
	return idx, err
}

var chartHeading = regexp.MustCompile(`^  (\w[\w.-]*):\s*$`)

// withoutOtherCharts drops the versions of other charts from an index that is
// laid out as Helm writes it. Parsing all of a large public index would take
// seconds, and many times its size in memory.
func withoutOtherCharts(data []byte, name string) []byte {
	var kept []byte
	inEntries, dropping := false, false
	for line := range bytes.Lines(data) {
		text := bytes.TrimSpace(line)
		nested := bytes.HasPrefix(line, []byte("   ")) || bytes.HasPrefix(line, []byte("  -"))
		switch {
		case nested || len(text) == 0 || text[0] == '#':
			if dropping {
				continue
			}
		case line[0] != ' ':
			inEntries, dropping = string(text) == "entries:", false
		default:
			heading := chartHeading.FindSubmatch(line)
			dropping = inEntries && heading != nil && string(heading[1]) != name
		}
		kept = append(kept, line...)
	}
	return kept
}

func (e indexEntry) archiveURL(indexURL *url.URL) (*url.URL, error) {
	if len(e.URLs) == 0 {
		return nil, fmt.Errorf("the index gives no URL for version %s", e.Version)
	}
	listed, err := url.Parse(e.URLs[0])
	if err != nil {
		return nil, fmt.Errorf("the index gives a malformed URL for version %s", e.Version)
	}
	u := indexURL.ResolveReference(listed)
	// As in Helm, the repository's query, such as a signature, covers its own files.
	if listed.Host == "" && u.RawQuery == "" {
		u.RawQuery = indexURL.RawQuery
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		hint := ""
		if u.Scheme == ociScheme {
			hint = ": use that as the chart's URL"
		}
		return nil, invalidf("the index puts version %s at %s, which is not an HTTP URL%s", e.Version, display(u), hint)
	}
	return u, nil
}
