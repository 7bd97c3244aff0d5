package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"

	"github.com/trellis-hub/trellis/internal/display"
	"github.com/trellis-hub/trellis/internal/kubeconfigfile"
	"github.com/trellis-hub/trellis/internal/logging"
)

func addOutput(flags *pflag.FlagSet, format *display.Format, what string) {
	flags.VarP(format, "output", "o", "print "+what+" in this format")
}

// timeout is the flag --timeout.
type timeout time.Duration

func (t *timeout) add(flags *pflag.FlagSet, initial time.Duration) {
	*t = timeout(initial)
	flags.Var(t, "timeout", "how long to wait for the hub; 0 for no limit")
}

func (t *timeout) String() string { return time.Duration(*t).String() }
func (*timeout) Type() string     { return "duration" }

func (t *timeout) Set(value string) error {
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return errors.New("want a duration such as 90s or 10m")
	}
	*t = timeout(d)
	return nil
}

func (t *timeout) bound(ctx context.Context) (context.Context, context.CancelFunc) {
	if *t == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(*t))
}

// dryRun is the flag --dry-run.
type dryRun string

const (
	dryRunOff    dryRun = "none"
	dryRunClient dryRun = "client"
	dryRunServer dryRun = "server"
	// dryRunAuto is server if there is a kubeconfig, and else client.
	dryRunAuto dryRun = "auto"
)

func (d *dryRun) add(flags *pflag.FlagSet) {
	*d = dryRunOff
	flags.Var(d, "dry-run", "write nothing; check against the platform (server), offline (client), or the first if there is a kubeconfig (auto)")
	flags.Lookup("dry-run").NoOptDefVal = string(dryRunAuto)
}

func (d *dryRun) String() string { return string(*d) }
func (*dryRun) Type() string     { return "mode" }

func (d *dryRun) Set(value string) error {
	switch *d = dryRun(value); *d {
	case dryRunOff, dryRunClient, dryRunServer, dryRunAuto:
		return nil
	}
	return errors.New("want server, client, auto or none")
}

// offline reports whether a dry run does without the platform.
func (a *app) offline(d dryRun) bool {
	if d != dryRunAuto {
		return d == dryRunClient
	}
	if _, err := kubeconfigfile.Find(a.kubeconfig, a.context); !errors.Is(err, kubeconfigfile.ErrNone) {
		return false
	}
	a.note("There is no kubeconfig, so this is not checked against a platform cluster.")
	return true
}

// once is a selector flag. A second -l would silently replace the first, and select more than was meant.
type once struct {
	value *string
	set   bool
}

func (o *once) String() string { return *o.value }
func (*once) Type() string     { return "selector" }

func (o *once) Set(value string) error {
	// Cobra parses the flags twice when it completes a line.
	if o.set && value != *o.value {
		return errors.New("give it once, with commas between the conditions")
	}
	*o.value, o.set = value, true
	return nil
}

// logFlags are those of a command that runs until it is stopped.
type logFlags struct{ level, format string }

func (l *logFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&l.level, "log-level", "info", "`level`: error, info, debug, or a verbosity from 0 to 7")
	flags.StringVar(&l.format, "log-format", logging.FormatJSON, "`format`: json or console")
}

// route returns the logger, and sends the libraries' logs there too.
func (l *logFlags) route(out io.Writer) (logr.Logger, error) {
	logger, err := logging.New(out, l.level, l.format)
	if err == nil {
		logging.Route(logger)
	}
	return logger, err
}
