package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trellis-hub/trellis/internal/join"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/yamlfile"
	"github.com/trellis-hub/trellis/spoke"
)

type spokeCommand struct {
	*app
	config    spoke.Config
	tokenFile string
	log       logFlags
}

func newSpoke(a *app) *cobra.Command {
	c := &spokeCommand{app: a}
	cmd := &cobra.Command{
		Use:     "spoke",
		GroupID: groupRun,
		Short:   "Run the agent that connects a cluster to a hub's gateway",
		Long: `Run the spoke, which dials a hub's gateway and passes requests to its own cluster.

Here --kubeconfig names that cluster, not the platform; in a Pod, its account is used.
The hub acts with those rights. The spoke keeps its key in a Secret in the namespace
trellis-spoke, or that of -n, and needs the token only until it has joined.

It reaches the gateway through HTTPS_PROXY if that is set, and its API server directly.`,
		Example: `  trellis spoke --kubeconfig edge-1.yaml --join-token-file token`,
		Args:    arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if c.config.JoinToken != "" && c.tokenFile != "" {
				return usageError(cmd, errors.New("give --join-token or --join-token-file, not both"))
			}
			return c.run(cmd.Context())
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.config.JoinToken, "join-token", "", "`token` from \"trellis join-token NAME -o token\"")
	flags.StringVar(&c.tokenFile, "join-token-file", "", "`file` with that token, or - for standard input; it may be missing once the spoke has joined")
	flags.StringVar(&c.config.SecretName, "secret", "trellis-spoke", "`name` of the Secret for the spoke's key")
	flags.StringVar(&c.config.GatewayURL, "gateway-url", "", "`URL` of the gateway (default: the one that the token named)")
	flags.StringVar(&c.config.HealthAddr, "health-addr", "0", "`address` of /healthz and /readyz; 0 for none")
	c.log.add(flags)
	return cmd
}

func (c *spokeCommand) run(ctx context.Context) (err error) {
	if err := checkLabel("--namespace", c.namespace); err != nil {
		return err
	}
	if c.config.Logger, err = c.log.route(c.ErrOut); err != nil {
		return err
	}
	cluster, err := kubeconfigfile.Find(c.kubeconfig, c.context)
	if err != nil {
		return fmt.Errorf("--kubeconfig: %w", err)
	}
	c.config.Cluster, c.config.Namespace = cluster.Config, c.namespace
	if err := c.readTokenFile(); err != nil {
		return fmt.Errorf("--join-token-file: %w", err)
	}
	c.config.Logger.Info("Starting the spoke", "version", currentVersion().Version, "cluster", cluster.Config.Host)
	return spoke.Run(ctx, c.config)
}

func (c *spokeCommand) readTokenFile() error {
	if c.tokenFile == "" {
		return nil
	}
	text, err := yamlfile.Read(c.tokenFile, c.In, join.MaxTokenBytes)
	if errors.Is(err, fs.ErrNotExist) {
		c.config.Logger.Info("There is no join token file", "file", c.tokenFile)
		return nil
	}
	if err == nil {
		text, err = yamlfile.Text(text)
	}
	c.config.JoinToken = strings.TrimSpace(string(text))
	return err
}
