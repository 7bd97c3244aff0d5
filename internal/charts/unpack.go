package charts

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

const (
	// entryCost is a tar header's size. Charging it bounds the number of files.
	entryCost = 512
	// maxNesting bounds archives within archives.
	maxNesting = 10
)

// Helm skips the entries of charts/ that start with _ or a dot.
const subchartPath = `charts/[^/_.][^/]*`

var (
	// parsedYAML matches the files that Helm parses while it loads a chart.
	parsedYAML      = regexp.MustCompile(`^(` + subchartPath + `/)*(values\.yaml|(Chart|requirements)\.(yaml|lock))$`)
	subchartArchive = regexp.MustCompile(`^(` + subchartPath + `/)*` + subchartPath + `\.tgz$`)
)

// unpacker holds a chart and the archives within it to one size limit. Helm's
// own limit starts afresh for each of them.
type unpacker struct {
	used int64
}

// unpack returns the files of an archive, with its YAML checked and in UTF-8.
func (u *unpacker) unpack(data []byte, depth int) ([]*archive.BufferedFile, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("subchart archives are nested more than %d deep", maxNesting)
	}
	if err := u.measure(data); err != nil {
		return nil, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		switch {
		case parsedYAML.MatchString(file.Name):
			// Helm's parser has vaguer errors, and no bound on aliases of long strings.
			if _, err := yamlfile.Documents(file.Name, file.Data); err != nil {
				return nil, err
			}
			file.Data, err = yamlfile.Text(file.Data)
		case subchartArchive.MatchString(file.Name):
			_, err = u.unpack(file.Data, depth+1)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return files, nil
}

// measure charges for an archive's entries without keeping their content.
func (u *unpacker) measure(data []byte) error {
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return errors.New("not a chart archive: expected a .tgz file, as helm package writes it")
	}
	// Extended headers never show as entries, so the stream is bounded as well.
	allowed := MaxUnpackedBytes - u.used
	stream := &io.LimitedReader{R: unzipped, N: allowed + 1}
	entries := tar.NewReader(stream)
	var declared int64
	for {
		header, err := entries.Next()
		switch {
		case stream.N == 0:
			return errUnpackedSize
		case errors.Is(err, io.EOF):
			u.used += max(declared, allowed-stream.N)
			return nil
		case err != nil:
			return fmt.Errorf("the archive is damaged: %w", err)
		case header.Size > allowed-declared-entryCost:
			return errUnpackedSize
		}
		if err := checkFileSize(header.Name, header.Size); err != nil {
			return err
		}
		declared += entryCost + max(header.Size, 0)
	}
}

func checkFileSize(name string, size int64) error {
	if size > archive.MaxDecompressedFileSize {
		return fmt.Errorf("%s: larger than Helm's limit of %d MiB for one file", name, archive.MaxDecompressedFileSize>>20)
	}
	return nil
}
