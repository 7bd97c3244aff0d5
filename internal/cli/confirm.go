package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// confirm asks on the terminal. Its error starts with refused.
func (a *app) confirm(ctx context.Context, refused string) error {
	if in, ok := a.In.(*os.File); !ok || !term.IsTerminal(int(in.Fd())) {
		return errors.New(refused + ": there is no terminal to ask on, so add --yes")
	}
	_, _ = fmt.Fprint(a.ErrOut, "Continue? [y/N] ")
	// A read from a terminal cannot be interrupted, so it is left behind on Ctrl-C.
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.In).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New(refused)
		}
		return nil
	}
}
