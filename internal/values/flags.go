package values

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/trellis-hub/trellis/internal/yamlfile"
)

// maxFileBytes leaves room for comments and UTF-16, which MaxBytes does not count.
const maxFileBytes = 2 << 20

// FromFlags builds values as Helm does from -f, --set and --set-string, in that
// order. The file "-" is stdin. The result is meant to be stored as JSON: its
// numbers are json.Number or int64, so that none loses a digit on the way.
func FromFlags(files, set, setString []string, stdin io.Reader) (map[string]any, error) {
	out := map[string]any{}
	for _, path := range files {
		if err := mergeFile(out, path, stdin); err != nil {
			return nil, err
		}
	}
	if err := assign(out, "--set", set, strvals.ParseInto); err != nil {
		return nil, err
	}
	if err := assign(out, "--set-string", setString, strvals.ParseIntoString); err != nil {
		return nil, err
	}
	return out, nil
}

func mergeFile(out map[string]any, path string, stdin io.Reader) error {
	data, err := yamlfile.Read(path, stdin, maxFileBytes)
	if err != nil {
		return err
	}
	name := yamlfile.Name(path)
	docs, err := yamlfile.Documents(name, data)
	if err != nil {
		return err
	}
	for i, doc := range docs {
		over, err := decodeExactly(doc)
		if err != nil {
			if len(docs) > 1 {
				return fmt.Errorf("%s: document %d: %w", name, i+1, err)
			}
			return fmt.Errorf("%s: %w", name, err)
		}
		mergeInto(out, over)
	}
	return checkTotal(out, name)
}

func decodeExactly(doc []byte) (map[string]any, error) {
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.UseNumber()
	var top any
	if err := decoder.Decode(&top); err != nil {
		return nil, err
	}
	return topLevel(top)
}

func assign(out map[string]any, flag string, args []string, parse func(string, map[string]any) error) error {
	for _, arg := range args {
		// Messages leave the value out: it may be a secret.
		key, _, _ := strings.Cut(arg, "=")
		where := flag + " " + key
		arg = protectPlaceholders(arg)

		// A first run on nothing tells bad syntax from a clash with earlier values.
		if err := parse(arg, map[string]any{}); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		if err := parse(arg, out); err != nil {
			return fmt.Errorf("%s: an earlier value on this path is not the map or list that the key needs: %w", where, err)
		}
		if err := checkTotal(out, where); err != nil {
			return err
		}
	}
	return nil
}

var (
	placeholderInFlag = regexp.MustCompile(opening.String() + `[^\s{}$\\]+\}`)
	flagEscaper       = strings.NewReplacer(".", `\.`, "}", `\}`)
)

// protectPlaceholders keeps Helm's parser from splitting a placeholder in a key
// at its dots, and from ending a {list} at a placeholder's brace.
func protectPlaceholders(arg string) string {
	return placeholderInFlag.ReplaceAllStringFunc(arg, flagEscaper.Replace)
}

func checkTotal(values map[string]any, lastSource string) error {
	data, err := json.Marshal(values)
	if err == nil {
		err = checkSize(data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", lastSource, err)
	}
	return nil
}
