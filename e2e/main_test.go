//go:build e2e

// Package e2e drives the trellis binary against real API servers.
package e2e

import (
	"os"
	"testing"

	"github.com/trellis-hub/trellis/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
