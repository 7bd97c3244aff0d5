package harness

import (
	"math/rand/v2"
	"net"
	"strconv"
	"sync"
	"testing"
)

const loopback = "127.0.0.1"

// These lie below the ports of the sandbox and of outgoing connections, so one stays free across a restart.
const firstPort, lastPort = 10000, 20000

var givenPorts sync.Map

// FreePort returns a free loopback port that no other test has been given.
func FreePort(t testing.TB) int {
	t.Helper()
	var err error
	for range 100 {
		port := firstPort + rand.IntN(lastPort-firstPort)
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		var listener net.Listener
		if listener, err = new(net.ListenConfig).Listen(t.Context(), "tcp", loopbackAddress(port)); err == nil {
			Check(t, listener.Close())
			return port
		}
	}
	t.Fatalf("found no free port: %v", err)
	return 0
}

func loopbackAddress(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }
