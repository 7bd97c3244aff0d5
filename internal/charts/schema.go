package charts

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const (
	schemaFile = "values.schema.json"
	// schemaURL is the base that Helm resolves references against.
	schemaURL = "file:///" + schemaFile
)

// checkSchema refuses a schema for which Helm would read a file or call a URL.
// It compiles the schema as Helm does, with the same library, so the two cannot
// differ on what a reference means.
func checkSchema(data []byte) (err error) {
	// Helm guards this library against panics too.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("not a usable schema: %v", r)
		}
	}()
	doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
		line := 1 + bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d: not valid JSON: %w", line, err)
	} else if err != nil {
		return fmt.Errorf("not valid JSON: %w", err)
	}

	var loader offlineLoader
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(&loader)
	if err := compiler.AddResource(schemaURL, doc); err != nil {
		return err
	}
	schema, err := compiler.Compile(schemaURL)
	if loader.refused != "" {
		return fmt.Errorf("refers to %q, outside this file; the hub reads no files or URLs for a chart, so copy that schema into $defs", loader.refused)
	}
	if err != nil {
		return fmt.Errorf("not a usable schema: %w", err)
	}
	return checkEmbeddedIDs(doc, schema.DraftVersion)
}

// offlineLoader is asked for all that is neither in the document nor a standard metaschema.
type offlineLoader struct {
	refused string
}

func (l *offlineLoader) Load(url string) (any, error) {
	// Helm takes a URN for a schema that allows anything.
	if strings.HasPrefix(url, "urn:") {
		return true, nil
	}
	l.refused = url
	return nil, errors.ErrUnsupported
}

var metaschema = regexp.MustCompile(`^https?://json-schema\.org/(draft-0[467]/|draft/(2019-09|2020-12)/)?schema#?$`)

// checkEmbeddedIDs closes the gap that one compilation leaves. The compiler sees
// an $id under an unknown keyword only once a pointer leads there, and it works
// in random order: a URL that was in the document this time may be fetched the
// next. So a schema that refers by URL must keep its $ids where they are always
// seen first, directly in its definitions.
func checkEmbeddedIDs(doc any, draft int) error {
	var url, strayID string
	walkStrings(doc, nil, func(path []string, value string) {
		if len(path) == 0 || strings.HasPrefix(value, "#") {
			return
		}
		switch path[len(path)-1] {
		case "$ref", "$dynamicRef", "$recursiveRef", "$schema":
			if !metaschema.MatchString(value) {
				url = value
			}
		case "$id", "id":
			defined := len(path) == 3 && (path[0] == "definitions" || path[0] == "$defs" && draft >= 2019)
			if len(path) > 1 && !defined {
				strayID = "/" + strings.Join(path, "/")
			}
		}
	})
	if url != "" && strayID != "" {
		return fmt.Errorf("refers to %q, which %s may or may not keep inside this file; use a reference that starts with #", url, strayID)
	}
	return nil
}

func walkStrings(node any, path []string, visit func(path []string, value string)) {
	switch node := node.(type) {
	case string:
		visit(path, node)
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			walkStrings(node[key], append(path, key), visit)
		}
	case []any:
		for i, item := range node {
			walkStrings(item, append(path, fmt.Sprint(i)), visit)
		}
	}
}
