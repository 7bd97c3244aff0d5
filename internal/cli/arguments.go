package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/trellis-hub/trellis/internal/incident"
	"github.com/trellis-hub/trellis/internal/register"
)

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nSee '%s --help'", err, cmd.CommandPath())
}

// arguments requires exactly the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return usageError(cmd, fmt.Errorf("missing %s", strings.Join(names[len(args):], " and ")))
		case len(args) > len(names):
			return usageError(cmd, fmt.Errorf("unexpected argument %q", args[len(names)]))
		}
		for i, arg := range args {
			if arg == "" {
				return usageError(cmd, fmt.Errorf("%s is empty", names[i]))
			}
		}
		return nil
	}
}

// checkLabel checks a flag that names a namespace, if it is set.
func checkLabel(flag, value string) error {
	if problems := validation.IsDNS1123Label(value); value != "" && len(problems) > 0 {
		return fmt.Errorf("%s %q: %s", flag, value, strings.Join(problems, "; "))
	}
	return nil
}

func checkShootName(name string) error {
	if !register.IsName(name) {
		return fmt.Errorf("the name %q is not valid: use at most 63 lower-case letters, digits, dashes and dots, with a letter or digit at each end", name)
	}
	return nil
}

func parseLabels(pairs []string) (map[string]string, error) {
	labels := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fmt.Errorf("-l %q: want KEY=VALUE", pair)
		}
		if problems := validation.IsQualifiedName(key); len(problems) > 0 {
			return nil, fmt.Errorf("-l %q: the key is not valid: %s", pair, strings.Join(problems, "; "))
		}
		if problems := validation.IsValidLabelValue(value); len(problems) > 0 {
			return nil, fmt.Errorf("-l %q: the value is not valid: %s", pair, strings.Join(problems, "; "))
		}
		if earlier, ok := labels[key]; ok && earlier != value {
			return nil, fmt.Errorf("-l %q: %s is already set to %q", pair, key, earlier)
		}
		labels[key] = value
	}
	return labels, nil
}

func parseVariables(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for i, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if !found || name == "" {
			// It may be a value alone, and that a secret.
			return nil, fmt.Errorf("--var number %d: want NAME=VALUE", i+1)
		}
		values[name] = value
	}
	return values, nil
}

func checkReason(reason string, required bool) error {
	switch {
	case required && strings.TrimSpace(reason) == "":
		return errors.New("missing --reason, which tells the next person why")
	case len(reason) > incident.MaxReasonBytes:
		return fmt.Errorf("--reason has %d bytes, and the limit is %d", len(reason), incident.MaxReasonBytes)
	}
	return nil
}
