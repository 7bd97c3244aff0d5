// Package yamlfile reads the YAML that users write, however their editor saved it.
package yamlfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Name returns what messages call the file at path.
func Name(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// Read returns the bytes of the file at path, or of stdin if path is "-".
// It stops reading, and fails, once there are more than limit bytes.
func Read(path string, stdin io.Reader, limit int64) ([]byte, error) {
	in := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		in = file
	}
	if in == nil {
		return nil, errors.New("standard input is not available here: name a file")
	}
	data, err := io.ReadAll(io.LimitReader(in, limit+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Name(path), err)
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %sB", Name(path), resource.NewQuantity(limit, resource.BinarySI))
	}
	return data, nil
}

// Text returns data as UTF-8 without a byte order mark.
func Text(data []byte) ([]byte, error) {
	// Without a mark, YAML tells UTF-16 by the zero half of the first character.
	var unmarked transform.Transformer = transform.Nop
	wide := true
	switch {
	case len(data) >= 2 && data[0] == 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	case len(data) >= 2 && data[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	default:
		wide = bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	}
	if wide && len(data)%2 != 0 {
		return nil, errors.New("not text, or UTF-16 that ends in the middle of a character")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unmarked), data)
	if err != nil {
		return nil, fmt.Errorf("decoding the text: %w", err)
	}
	return text, nil
}

// JSON spells a character beyond the first plane as two escapes. The first alternative passes over an escaped backslash.
var surrogatePair = regexp.MustCompile(`\\\\|\\u[dD][89abAB]..\\u[dD][c-fC-F]..`)

// Normalized is Text in the one form that every YAML parser reads alike. Each line keeps its number.
func Normalized(data []byte) ([]byte, error) {
	text, err := Text(data)
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	// Files joined with cat keep their byte order marks.
	text = bytes.ReplaceAll(text, []byte("\n\ufeff"), []byte("\n"))
	if !json.Valid(text) {
		return text, err
	}
	return surrogatePair.ReplaceAllFunc(text, func(escapes []byte) []byte {
		var character string
		if json.Unmarshal(fmt.Appendf(nil, `"%s"`, escapes), &character) != nil || character == `\` {
			return escapes
		}
		return []byte(character)
	}), err
}
