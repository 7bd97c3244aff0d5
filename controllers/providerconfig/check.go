package providerconfig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	services "github.com/trellis-hub/trellis/api/services/v1alpha1"
	xp "github.com/trellis-hub/trellis/internal/crossplane"
	"github.com/trellis-hub/trellis/internal/crossplane/packages"
	"github.com/trellis-hub/trellis/internal/reconciler"
	"github.com/trellis-hub/trellis/internal/referenced"
)

// fault takes an entry out of service.
func (p *pass) fault(entry *xp.Entry, problem string) {
	entry.Faulty = true
	subject := entry.Component.String()
	if entry.Kind == services.KindCrossplane {
		subject = entry.String()
	}
	if text := reconciler.Shorten(subject + ": " + problem); !slices.Contains(p.problems, text) {
		p.problems = append(p.problems, text)
	}
}

// checkEntries finds the faults that the API server cannot.
func (p *pass) checkEntries(ctx context.Context) error {
	owners := map[string]services.Component{}
	for _, entry := range p.catalogue.Entries() {
		if entry.Kind != services.KindCrossplane {
			repository, _ := packages.Split(entry.Source)
			if owners[repository] = cmp.Or(owners[repository], entry.Component); owners[repository] != entry.Component {
				p.fault(entry, fmt.Sprintf("%s has the same repository, and Crossplane can run only one package from it", owners[repository]))
			}
		}
		for _, need := range xp.Needs(entry.Assignment) {
			_, err := need.Read(ctx, p.Referenced)
			if errors.Is(err, referenced.ErrMissing) {
				p.fault(entry, err.Error())
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}
