package logging

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

func TestRouteGathersEveryLibrary(t *testing.T) {
	var out bytes.Buffer
	logger, err := New(&out, "info", FormatJSON)
	if err != nil {
		t.Fatal(err)
	}
	Route(logger)
	klog.InfoS("klog")
	slog.Warn("slog")
	slog.Debug("hidden")
	log.Print("log")
	ctrllog.Log.Info("controller-runtime")

	var got []string
	for line := range bytes.Lines(out.Bytes()) {
		var entry struct{ Msg string }
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		got = append(got, entry.Msg)
	}
	if want := []string{"klog", "slog", "log", "controller-runtime"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLevels(t *testing.T) {
	for level, want := range map[string]int{"error": 0, "info": 1, "debug": 2, "0": 1, "3": 4} {
		var out strings.Builder
		logger, err := New(&out, level, FormatConsole)
		if err != nil {
			t.Fatal(err)
		}
		for verbosity := range 10 {
			logger.V(verbosity).Info("entry")
		}
		if got := strings.Count(out.String(), "entry"); got != want {
			t.Errorf("level %s lets %d entries through, want %d", level, got, want)
		}
	}
}

func TestBadSettings(t *testing.T) {
	for _, tc := range [][2]string{{"loud", FormatJSON}, {"8", FormatJSON}, {"-1", FormatJSON}, {"info", "xml"}} {
		if _, err := New(io.Discard, tc[0], tc[1]); err == nil {
			t.Errorf("%q is accepted", tc)
		}
	}
}
