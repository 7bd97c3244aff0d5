package cli

import (
	"net"
	"testing"

	"github.com/spf13/pflag"
)

func TestOnlyATakenDefaultGivesWayToAnotherPort(t *testing.T) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	defer func() { _ = listener.Close() }()
	taken, flags := listener.Addr().String(), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("taken", taken, "")
	flags.String("asked", "", "")
	flags.String("free", "localhost:0", "")
	check(t, flags.Set("asked", taken))
	for name, want := range map[string]string{"taken": "127.0.0.1:0", "asked": taken, "free": "localhost:0"} {
		if have := orAnotherPort(t.Context(), flags.Lookup(name)); have != want {
			t.Errorf("the %s address becomes %s, want %s", name, have, want)
		}
	}
}
