package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/trellis-hub/trellis/api/fleet/v1alpha1"
	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/platform"
)

const maxJoinTTL = 90 * 24 * time.Hour

type joinTokenCommand struct {
	*app
	labels []string
	ttl    time.Duration
	rejoin bool
	chart  string
	dryRun dryRun
	output joinOutput
}

// joinOutput is the flag -o, which here can also be "token".
type joinOutput struct {
	display.Format
	tokenOnly bool
}

func (*joinOutput) Type() string { return "token|json|yaml" }

func (o *joinOutput) Set(value string) error {
	if o.tokenOnly = value == "token"; !o.tokenOnly && o.Format.Set(value) != nil {
		return errors.New("want token, json or yaml")
	}
	return nil
}

// invitation is the command's JSON.
type invitation struct {
	Namespace string      `json:"namespace"`
	Name      string      `json:"name"`
	Token     string      `json:"token"`
	ExpiresAt metav1.Time `json:"expiresAt"`
	Command   string      `json:"command"`
}

func newJoinToken(a *app) *cobra.Command {
	c := &joinTokenCommand{app: a}
	cmd := &cobra.Command{
		Use:     "join-token NAME",
		GroupID: groupFleet,
		Short:   "Add a cluster that connects through a spoke",
		Long: `Create the Shoot NAME, and print the helm command that joins a cluster as it.

That command installs the spoke, an agent that dials the hub's gateway. The hub needs
no route to the cluster, and stores no credential for it.

The token in the command works for one spoke, until its ttl ends. Only its hash is
stored, so it cannot be shown again. Standard output has the command alone.`,
		Example: `  trellis join-token edge-1 -l env=prod -l site=harbour

  # For a spoke that you run yourself
  trellis join-token edge-2 -o token > token
  trellis spoke --kubeconfig edge-2.yaml --join-token-file token

  # Replace a lost or leaked key, or move a registered cluster to a spoke
  trellis join-token edge-1 --rejoin`,
		Args: arguments("NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case c.ttl < time.Second || c.ttl > maxJoinTTL:
				return usageError(cmd, fmt.Errorf("--ttl must be between 1s and %.0fh", maxJoinTTL.Hours()))
			case c.dryRun == dryRunClient:
				return usageError(cmd, errors.New("--dry-run=client cannot work: a token needs the gateway's address and CA from the platform"))
			}
			return c.run(cmd.Context(), args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&c.labels, "label", "l", nil, "label for the Shoot, as `KEY=VALUE`; repeatable")
	addLifetime(flags, &c.ttl, "ttl", 24*time.Hour, "how long the token can be used")
	flags.BoolVar(&c.rejoin, "rejoin", false, "give an existing Shoot a new key; its present connection ends now, and its installations stay")
	flags.StringVar(&c.chart, "chart", "", "the spoke's `chart` in the command (default: the hub's --spoke-chart)")
	c.dryRun.add(flags)
	flags.VarP(&c.output, "output", "o", "print the token alone, or all in this format; under --dry-run, the Shoot")
	return cmd
}

func (c *joinTokenCommand) run(ctx context.Context, name string) error {
	if err := checkShootName(name); err != nil {
		return err
	}
	labels, err := parseLabels(c.labels)
	if err != nil {
		return err
	}
	return c.onPlatform(func(p *platform.Platform) error {
		if err := p.RequireNamespace(ctx); err != nil {
			return err
		}
		notice, err := join.ReadNotice(ctx, p)
		if err != nil {
			return err
		}
		notice.Chart = cmp.Or(c.chart, notice.Chart)
		writer := p.Client
		if c.dryRun != dryRunOff {
			writer = client.NewDryRunClient(writer)
		}
		request := join.Request{Shoot: types.NamespacedName{Namespace: p.Namespace, Name: name}, Labels: labels, Expires: time.Now().Add(c.ttl), Rejoin: c.rejoin}
		shoot, token, err := join.Issue(ctx, writer, notice, request)
		if err != nil {
			return err
		}
		result := invitation{Namespace: p.Namespace, Name: name, Token: token.Encode(), ExpiresAt: metav1.NewTime(join.Expiry(shoot)), Command: notice.Command(token)}
		if c.dryRun != dryRunOff {
			return c.printDryRun(shoot, result)
		}
		return c.print(result)
	})
}

func (c *joinTokenCommand) print(result invitation) error {
	if c.rejoin {
		display.Say(c.ErrOut, "Shoot %s/%s is disconnected until a spoke joins with the new token. Its releases keep running.", result.Namespace, result.Name)
	}
	line := result.Token
	switch {
	case c.output.tokenOnly:
	case c.output.Format != display.Text:
		return c.output.Value(c.Out, result)
	default:
		display.Say(c.ErrOut, "To join a cluster as Shoot %s/%s, run this against it before %s:", result.Namespace, result.Name, result.ExpiresAt.Local().Format(time.RFC3339))
		line = result.Command
	}
	_, err := fmt.Fprintln(c.Out, line)
	return err
}

func (c *joinTokenCommand) printDryRun(shoot *fleet.Shoot, result invitation) error {
	display.Say(c.ErrOut, "Nothing was written. Once this Shoot is applied, a cluster joins with:")
	_, _ = fmt.Fprintln(c.ErrOut, result.Command) // Like any other message.
	annotations := map[string]string{}
	for _, key := range []string{fleet.AnnotationJoinToken, fleet.AnnotationJoinExpires} {
		annotations[key] = shoot.Annotations[key]
	}
	return c.output.Objects(c.Out, &fleet.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: shoot.Name, Labels: shoot.Labels, Annotations: annotations},
		Spec:       shoot.Spec,
	})
}
