package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trellis-hub/trellis/internal/audit"
	"github.com/trellis-hub/trellis/internal/onboarding"
	"github.com/trellis-hub/trellis/internal/sandbox/clusters"
)

// auditFile in the sandbox's folder gets the audit stream.
const auditFile = "audit.jsonl"

// prepareAudit gives the platform the policy that the hub's chart would, and opens the stream's file.
func prepareAudit(ctx context.Context, opts Options, set *clusters.Set) (*os.File, error) {
	platform, err := client.New(set.Platform.Config(), client.Options{})
	if err != nil {
		return nil, err
	}
	policy, err := onboarding.Policy()
	if err == nil {
		err = onboarding.Write(ctx, platform, policy)
	}
	if err != nil {
		return nil, fmt.Errorf("preparing the platform cluster: %w", err)
	}
	return audit.OpenFile(filepath.Join(opts.Dir, auditFile))
}
