package display

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain, größer":     "plain, größer",
		"two\nlines\ttab":   "two lines tab",
		"\x1b[2Jclear\rhid": "�[2Jclear�hid",
		"\u009b1m\u202eltr": "�1m�ltr",
		"raw \x9b byte":     "raw � byte",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestListsAreBounded(t *testing.T) {
	items := strings.Fields("a b c d e f g h i j k l")
	if got, want := Some(items), "a, b, c, d, e, f, g, h, i, j and 2 more"; got != want {
		t.Errorf("Some = %q, want %q", got, want)
	}
	if got := Bullets(items); !strings.HasSuffix(got, "\n  j\n  and 2 more") {
		t.Errorf("Bullets = %q", got)
	}
}

func TestProgressWithoutTerminalPrintsChanges(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out)
	p.Show("0 of 2", []Row{{Name: "a", State: "Pending"}, {Name: "b", State: "Pending"}})
	p.Show("0 of 2", []Row{{Name: "a", State: "Pending"}, {Name: "b", State: "Failed", Detail: "no\nluck"}})
	p.Show("1 of 2", []Row{{Name: "a", State: "Ready"}, {Name: "b", State: "Failed", Detail: "no\nluck"}})
	if diff := cmp.Diff("a: Pending\nb: Pending\n0 of 2\nb: Failed: no luck\na: Ready\n1 of 2\n", out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestProgressOnTerminalDrawsOverItself(t *testing.T) {
	var out strings.Builder
	p := NewProgress(&out)
	p.size = func() (int, int, error) { return 80, 24, nil }
	p.Show("waiting", []Row{{Name: "a", State: "Pending"}})
	out.Reset()
	p.Show("waiting", []Row{{Name: "a", State: "Pending"}})
	p.Show("done", nil)
	if got, want := out.String(), "\r\x1b[2Adone\x1b[K\n\x1b[J"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFrameFitsTheScreenAndKeepsWhatIsNotDone(t *testing.T) {
	var rows []Row
	for i := range 9 {
		rows = append(rows, Row{Name: fmt.Sprint("s", i), State: "Ready", Done: true})
	}
	rows = append(rows, Row{Name: "s9", State: "Failed", Detail: strings.Repeat("long ", 20)})
	want := []string{"  s9   Failed   long lo…", "  s0   Ready", "  and 8 more", "9 of 10"}
	if diff := cmp.Diff(want, frame("9 of 10", rows, 25, 5)); diff != "" {
		t.Error(diff)
	}
}
