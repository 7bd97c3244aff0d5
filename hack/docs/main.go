// Command docs writes docs/reference from the CRDs and the command tree. `make generate` runs it.
// Its tests hold the rest of the manual to the code.
package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/trellis-hub/trellis/internal/cli"
	"github.com/trellis-hub/trellis/internal/crds"
)

const folder = "docs/reference"

func main() {
	if err := write(folder); err != nil {
		fmt.Fprintln(os.Stderr, "docs:", err)
		os.Exit(1)
	}
}

// write replaces the folder, so that the page of a removed group goes too.
func write(folder string) error {
	definitions, err := crds.Definitions()
	if err != nil {
		return err
	}
	pages := apiPages(definitions)
	pages["commands.md"] = commandsPage(cli.Root())
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for name, page := range pages {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(page.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}
