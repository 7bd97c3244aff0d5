package audit

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// disk takes only half of a write while it is full.
type disk struct {
	strings.Builder
	full bool
}

func (d *disk) Write(data []byte) (int, error) {
	if d.full {
		n, _ := d.Builder.Write(data[:len(data)/2])
		return n, errors.New("no space left")
	}
	return d.Builder.Write(data)
}

// idsIn lists the records that a reader can use.
func idsIn(text string) (ids []string) {
	for line := range strings.Lines(text) {
		var record Record
		if json.Unmarshal([]byte(line), &record) == nil && record.Schema == Schema && !record.Time.IsZero() {
			ids = append(ids, record.ID)
		}
	}
	return ids
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestStreamWritesEachRecordOnce(t *testing.T) {
	out := &disk{}
	stream := NewStream(out)
	must(t, stream.Write(Record{ID: "a"}))
	if out.full = true; stream.Write(Record{ID: "b"}) == nil {
		t.Fatal("a failed write is not reported")
	}
	out.full = false
	for _, id := range []string{"b", "a", "b", "c"} {
		must(t, stream.Write(Record{ID: id}))
	}
	if got := idsIn(out.String()); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("got %v in:\n%s", got, out)
	}
}

func TestFileGoesOnAfterALineThatWasCutShort(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	must(t, os.WriteFile(path, []byte(`{"schema":"audit.`), 0o600))
	for _, id := range []string{"a", "b"} {
		file, err := OpenFile(path)
		must(t, err)
		must(t, errors.Join(NewStream(file).Write(Record{ID: id}), file.Close()))
	}
	content, err := os.ReadFile(path)
	must(t, err)
	if text := string(content); !slices.Equal(idsIn(text), []string{"a", "b"}) || strings.Count(text, "\n") != 3 {
		t.Errorf("the file holds:\n%s", text)
	}
}
