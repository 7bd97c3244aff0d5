package sandboxtest

import (
	"os"
	"testing"

	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
)

// Helm returns the path of stock helm.
func Helm(t testing.TB) string {
	t.Helper()
	return clients(t).Helm
}

// Kubectl returns the path of stock kubectl.
func Kubectl(t testing.TB) string {
	t.Helper()
	return clients(t).Kubectl
}

func clients(t testing.TB) binaries.Clients {
	t.Helper()
	found, err := binaries.FindClients(t.Context(), os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	return found
}
