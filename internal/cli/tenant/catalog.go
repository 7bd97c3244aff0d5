package tenant

import (
	"context"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/blueprint"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/lookup"
	"github.com/trellis-hub/trellis/internal/platform"
)

// ReadCatalog returns that of the tenant's namespace.
func ReadCatalog(ctx context.Context, p *platform.Platform) (*fleet.Catalog, error) {
	catalog, err := lookup.Find[fleet.Catalog](ctx, p, client.ObjectKey{Namespace: p.Namespace, Name: fleet.CatalogName})
	if err == nil && catalog == nil {
		return nil, fmt.Errorf("no class is open to namespace %s: choose yours with -n, or ask the hub's operators", p.Namespace)
	}
	return catalog, err
}

// PrintCatalog prints the classes, and then what services offer.
func PrintCatalog(out io.Writer, catalog *fleet.Catalog) {
	join := func(items []string) string { return strings.Join(items, ",") }
	rows := [][]string{{"CLASS", "TENANCY", "KUBERNETES", "CLAIMS", "CLAIM TTL", "ROLES", "ACCESS TTL", "LOGIN", "EXTENSIONS", "DESCRIPTION"}}
	for _, class := range catalog.Spec.Classes {
		claims := "any"
		if class.MaxClaims != nil {
			claims = fmt.Sprint(*class.MaxClaims)
		}
		rows = append(rows, []string{
			class.Name, string(class.Tenancy), join(class.KubernetesVersions), claims, limit(class.MaxClaimTTL),
			join(class.Access.ClusterRoles), limit(class.Access.MaxTTL), login(class.Access.OIDC), join(class.Extensions), class.Description,
		})
	}
	display.Table(out, rows)
	printParameters(out, catalog.Spec.Classes)
	if len(catalog.Spec.Items) == 0 {
		return
	}
	rows = [][]string{{"KIND", "NAME", "VERSIONS", "DEPRECATED"}}
	for _, item := range catalog.Spec.Items {
		rows = append(rows, []string{item.Kind, item.Name, join(item.Versions), join(item.DeprecatedVersions)})
	}
	display.Say(out, "")
	display.Table(out, rows)
}

func printParameters(out io.Writer, classes []fleet.OfferedClass) {
	rows := [][]string{{"CLASS", "VARIABLE", "DEFAULT", "VALUES", "DESCRIPTION"}}
	for _, class := range classes {
		for _, p := range class.Parameters {
			bounds := blueprint.Bounds(p)
			if p.Immutable {
				bounds += "; it cannot change"
			}
			rows = append(rows, []string{class.Name, p.Name, p.Default.String(), bounds, p.Description})
		}
	}
	if len(rows) > 1 {
		display.Say(out, "")
		display.Table(out, rows)
	}
}

func limit(ttl *metav1.Duration) string {
	if ttl == nil {
		return "any"
	}
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(ttl.Duration.String())
}

func login(oidc *fleet.OIDCPolicy) string {
	switch {
	case oidc == nil:
		return "token"
	case oidc.Tokens == fleet.TokensForbidden:
		return "OIDC"
	}
	return "token,OIDC"
}
