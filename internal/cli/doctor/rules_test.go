package doctor

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestRulesAreTheCharts(t *testing.T) {
	count := 0
	for _, set := range []string{setPlatform, setCRDs, setOnboarding} {
		paths, _ := filepath.Glob("../../../charts/trellis-hub/rbac/" + set + "*.yaml")
		for _, path := range paths {
			want, err := os.ReadFile(path)
			if got, _ := generated.ReadFile("rules/" + filepath.Base(path)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("the copy of %s differs (error: %v): run `make generate`", path, err)
			}
			count++
		}
	}
	if copies, _ := fs.Glob(generated, "rules/*"); len(copies) != count {
		t.Errorf("there are %d copies of %d files: run `make generate`", len(copies), count)
	}
}
