package cli

import (
	"errors"
	"regexp"
	"time"

	"github.com/spf13/pflag"
)

// lifetime is a duration flag that also takes days, as in 7d or 1d12h.
type lifetime time.Duration

var leadingDays = regexp.MustCompile(`^(\d{1,4})d(\d.*)?$`)

func addLifetime(flags *pflag.FlagSet, value *time.Duration, name string, initial time.Duration, usage string) {
	*value = initial
	flags.Var((*lifetime)(value), name, usage)
}

func (*lifetime) Type() string { return "duration" }

func (l *lifetime) String() string {
	if *l == 0 {
		// Help shows any other text as a default.
		return "0"
	}
	return time.Duration(*l).String()
}

func (l *lifetime) Set(value string) error {
	var days time.Duration
	if parts := leadingDays.FindStringSubmatch(value); parts != nil {
		asHours, _ := time.ParseDuration(parts[1] + "h") // It has only digits.
		days, value = 24*asHours, "0s"+parts[2]
	}
	rest, err := time.ParseDuration(value)
	if err != nil || days+rest < rest {
		return errors.New("want a duration such as 30m, 8h or 7d")
	}
	*l = lifetime(days + rest)
	return nil
}
