package main

import (
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

//go:embed all:chart
var chartFiles embed.FS

// A real chart of this size is mostly options that are off, their comments, and a README.
const (
	optionalFeatures  = 30
	optionsPerFeature = 12
	readmeLines       = 1500
)

// writeChart writes the benchmark's chart, padded to about 60 KB packed. It is the same every time.
func writeChart(dir string) error {
	source, err := fs.Sub(chartFiles, "chart")
	if err != nil {
		return err
	}
	if err := os.CopyFS(dir, source); err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 400)
	for i := range words {
		for range 3 + random.IntN(6) {
			words[i] += string(rune('a' + random.IntN(26)))
		}
	}
	sentence := func() string {
		picked := make([]string, 12)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ")
	}

	files := map[string]*strings.Builder{"values.yaml": {}, "README.md": {}}
	for feature := range optionalFeatures {
		name := fmt.Sprintf("feature%d", feature)
		template := &strings.Builder{}
		files["templates/"+name+".yaml"] = template
		fmt.Fprintf(files["values.yaml"], "%s:\n  enabled: false\n", name)
		fmt.Fprintf(template, "{{- if .Values.%s.enabled }}\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ include \"bench.name\" . }}-%s\ndata:\n", name, name)
		for option := range optionsPerFeature {
			fmt.Fprintf(files["values.yaml"], "  # %s\n  option%d: %q\n", sentence(), option, words[random.IntN(len(words))])
			fmt.Fprintf(template, "  {{- with .Values.%s.option%d }}\n  option%d: {{ tpl . $ | quote }}\n  {{- end }}\n", name, option, option)
		}
		template.WriteString("{{- end }}\n")
	}
	for range readmeLines {
		fmt.Fprintln(files["README.md"], sentence())
	}
	for name, content := range files {
		existing, _ := fs.ReadFile(source, name)
		if err := os.WriteFile(filepath.Join(dir, name), append(existing, content.String()...), 0o600); err != nil {
			return err
		}
	}
	return nil
}
