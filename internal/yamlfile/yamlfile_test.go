package yamlfile_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	helmyaml "sigs.k8s.io/yaml"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

func documents(t *testing.T, text string) []string {
	t.Helper()
	docs, err := yamlfile.Documents("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	var out []string
	for _, doc := range docs {
		out = append(out, string(doc))
	}
	return out
}

func utf16(t *testing.T, text string, order unicode.Endianness, mark unicode.BOMPolicy) string {
	t.Helper()
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestDocumentsReadLikeCleanYAML(t *testing.T) {
	const clean = "name: größe 🌱\nscript: |\n  one\n  two\n---\nb: 1\n"
	want := []string{`{"name":"größe 🌱","script":"one\ntwo\n"}`, `{"b":1}`}
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for why, text := range map[string]string{
		"clean":                        clean,
		"Notepad adds a mark":          "\ufeff" + clean,
		"git on Windows adds CR":       crlf,
		"PowerShell's > writes UTF-16": utf16(t, crlf, unicode.LittleEndian, unicode.UseBOM),
		"big-endian":                   utf16(t, clean, unicode.BigEndian, unicode.UseBOM),
		"little-endian without a mark": utf16(t, clean, unicode.LittleEndian, unicode.IgnoreBOM),
		"big-endian without a mark":    utf16(t, clean, unicode.BigEndian, unicode.IgnoreBOM),
		"cat keeps a second mark":      strings.Replace(clean, "b: 1", "\ufeffb: 1", 1),
		"empty documents":              "---\n# nothing\n---\n" + clean + "---\nnull\n...\n---\n",
		"no final newline":             strings.TrimSpace(clean),
	} {
		t.Run(why, func(t *testing.T) {
			if diff := cmp.Diff(want, documents(t, text)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestDocumentsOfNothing(t *testing.T) {
	for _, text := range []string{"", "\n", "\ufeff", "# comment", "---", "\xff\xfe"} {
		if got := documents(t, text); len(got) != 0 {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestDocumentsAgreeWithHelm(t *testing.T) {
	texts := []string{
		"base: &b {x: 1, z: 2}\nuse: *b",
		"base: &b {x: 1, z: 2}\nuse: {<<: *b, x: 3}",
		"base: &b {x: 1, z: 2}\nuse: {x: 3, <<: *b}",
		"a: &a {x: 1}\nb: &b {x: 2, z: 2}\nuse: {<<: [*a, *b]}",
		"a: {x: 1}\na: {z: 2}",
		"{on: 1, 'off': 2, 3: 3, 1.50: 4, 0x10: 5, 2001-01-01: 6, '<<': 7}",
		"a: &k key\n*k : 1",
		"a: >\n  yes\nb: |-\n  no\nc: []\nd: {}",
	}
	for scalar := range strings.SplitSeq(`yes|No|ON|off|y|N|yEs|true|False|"yes"|'on'|!!str yes|!!bool yes|~|null|Null||`+
		`0|-0|12|+12|-12|012|089|0o17|0x1F|0b11|1_000|1:30|1.10|1.|.5|1e3|1e+06|1e400|1.2.3|!!float 1|!!int "7"|!!str 7|`+
		`9007199254740993|18446744073709551615|2024-01-01|2024-01-01T10:00:00Z|!!binary aGk=|!custom 1|<a>&|=|<<`, "|") {
		texts = append(texts, "a: "+scalar)
	}
	for _, text := range texts {
		want, err := helmyaml.YAMLToJSON([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := documents(t, text); got[0] != string(want) {
			t.Errorf("%q gave %s, and Helm reads %s", text, got[0], want)
		}
	}
}

func TestDocumentsKeepDigitsBeyond64Bits(t *testing.T) {
	if got := documents(t, "a: 123456789012345678901234567890")[0]; got != `{"a":123456789012345678901234567890}` {
		t.Error(got)
	}
}

func TestDocumentsErrors(t *testing.T) {
	const before = "first: \"two\n  lines\"\n---\n"
	laughs := "l0: &l0 [x]\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("l%d: &l%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 9))
	}
	for _, tc := range []struct{ why, text, want string }{
		{"the first line has a number too", "a: b: c\nd: 1\n", "line 1: mapping values are not allowed"},
		{"lines count from the top of the file", before + "a: 1\n  b: 2\nc: 3\n", "line 5: mapping values are not allowed"},
		{"the line at fault, not its block", before + "a:\n  b: 1\n  c: 2\n  - d\ne: 1\n", "line 7: did not find expected key"},
		{"tabs", before + "a:\n\tb: 1\n", "line 5: found character that cannot start any token"},
		{"an open quote is reported where it opens", before + "a: 1\nb: \"x\nc: 1\nd: 1\n", "line 5: found unexpected end of stream"},
		{"the parser has no line for anchors", before + "a: 1\nb: *nope\nc: 1\n", "line 5: unknown anchor 'nope'"},
		{"nor for Latin-1", before + "a: gr\xf6\xdfe\nb: 1\n", "line 4: invalid"},
		{"CRLF is one line end", "a: 1\r\nb: 2\r\n c: 3\r\n", "line 3:"},
		{"a template left unquoted", before + "a: {{ x }}\n", "line 4: a key cannot be a map"},
		{"JSON has no null key", "a: 1\n~: 2\n", "line 2: a key cannot be null"},
		{"JSON has no infinity", "a: 1\nb: .inf\n", "line 2: .inf is not a number"},
		{"a tag that does not fit", "a: !!int hunter2\n", "line 1: the value is not a valid !!int"},
		{"merging a scalar", "a:\n  <<: 1\n", "line 2: the merge key"},
		{"a loop", "a: &a\n  b: *a\n", `line 2: anchor "a" contains itself`},
		{"a billion laughs", laughs, "aliases expand to too much data"},
		{"few aliases of a long string", "a: &a " + strings.Repeat("x", 1<<18) + "\nb: [" + strings.Repeat("*a,", 90) + "]", "line 2: aliases expand"},
		{"a cut-off UTF-16 file", "\xff\xfea\x00:", "middle of a character"},
	} {
		t.Run(tc.why, func(t *testing.T) {
			_, err := yamlfile.Documents("f.yaml", []byte(tc.text))
			if err == nil || !strings.HasPrefix(err.Error(), "f.yaml: ") || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want f.yaml and %q", err, tc.want)
			}
		})
	}
}

func FuzzDocuments(f *testing.F) {
	f.Add([]byte("a: &a {b: [1, yes]}\nc: {<<: *a}\n---\n- !!binary aGk=\n"))
	f.Add([]byte("\xff\xfea\x00:\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		docs, err := yamlfile.Documents("f.yaml", data)
		if err != nil && !strings.HasPrefix(err.Error(), "f.yaml: ") {
			t.Errorf("the error does not name the file: %v", err)
		}
		for _, doc := range docs {
			if !json.Valid(doc) {
				t.Errorf("not JSON: %s", doc)
			}
		}
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestRead(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "f.yaml")
	if err := os.WriteFile(path, []byte("a: 1"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := yamlfile.Read(path, nil, 4); err != nil || string(got) != "a: 1" {
		t.Errorf("a file of exactly the limit: %q, %v", got, err)
	}
	if got, err := yamlfile.Read("-", strings.NewReader("b: 2"), 4); err != nil || string(got) != "b: 2" {
		t.Errorf("stdin: %q, %v", got, err)
	}
	if _, err := yamlfile.Read(path+"x", nil, 4); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
	for _, tc := range []struct {
		why, path string
		limit     int64
		want      string
	}{
		{"one byte too many", path, 3, path + ": larger than the limit of 3B"},
		{"input that never ends", "-", 1 << 20, "standard input: larger than the limit of 1MiB"},
		{"a folder", dir, 4, dir},
	} {
		if _, err := yamlfile.Read(tc.path, endless{}, tc.limit); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: got %v, want %q", tc.why, err, tc.want)
		}
	}
}
