// Command programs fetches or builds the servers, clients and managers that the tests run, and prints where they are.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/trellis-hub/trellis/internal/sandbox/binaries"
)

func main() {
	servers, serversErr := binaries.FindServers(context.Background(), os.Stderr)
	clients, clientsErr := binaries.FindClients(context.Background(), os.Stderr)
	managers, managersErr := binaries.FindManagers(context.Background(), os.Stderr)
	if err := errors.Join(serversErr, clientsErr, managersErr); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	for _, path := range []string{servers.Etcd, servers.APIServer, servers.ControllerManager, clients.Helm, clients.Kubectl, managers[0].Program} {
		fmt.Println(path)
	}
}
