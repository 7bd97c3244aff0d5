// Trellis keeps a fleet of Kubernetes clusters registered, reachable and equipped.
package main

import (
	"os"

	"github.com/trellis-hub/trellis/internal/cli"
)

func main() { os.Exit(cli.Main()) }
