package harness

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// Island is a network namespace with nothing but its own loopback interface.
type Island struct {
	path string
	// calls run on the thread that is in the namespace.
	calls chan func()
}

// Isolate makes the hub's next starts run on an island. From there it reaches the platform alone, and only
// its own ports can be reached from outside. The test is skipped where it may not make a network namespace.
func (h *Hub) Isolate(t testing.TB) *Island {
	t.Helper()
	island := newIsland(t)
	h.pod.Wrapper = []string{"nsenter", "--net=" + island.path}

	platform, err := url.Parse(h.fleet.Platform.Config().Host)
	Check(t, err)
	var inside net.Listener
	island.do(func() { inside, err = net.Listen("tcp", platform.Host) })
	Check(t, err)
	relay(t, inside, func() (net.Conn, error) { return net.Dial("tcp", platform.Host) })

	for _, port := range []int{h.healthPort, h.metricsPort, h.gatewayPort} {
		outside, err := net.Listen("tcp", loopbackAddress(port))
		Check(t, err)
		relay(t, outside, func() (net.Conn, error) { return island.Dial(loopbackAddress(port)) })
	}
	return island
}

func newIsland(t testing.TB) *Island {
	t.Helper()
	if _, err := exec.LookPath("nsenter"); err != nil {
		t.Skip("this needs nsenter")
	}
	island, made, ended := &Island{calls: make(chan func())}, make(chan error), make(chan struct{})
	go func() {
		// Never unlocked, so the thread ends with the goroutine.
		runtime.LockOSThread()
		island.path = fmt.Sprintf("/proc/%d/task/%d/ns/net", os.Getpid(), unix.Gettid())
		err := unix.Unshare(unix.CLONE_NEWNET)
		if err == nil {
			err = raiseLoopback()
		}
		for made <- err; err == nil; {
			select {
			case call := <-island.calls:
				call()
			case <-ended:
				return
			}
		}
	}()
	if err := <-made; err != nil {
		t.Skipf("this user may not make a network namespace: %v", err)
	}
	t.Cleanup(func() { close(ended) })
	return island
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}

func (i *Island) do(call func()) {
	done := make(chan struct{})
	i.calls <- func() { defer close(done); call() }
	<-done
}

// Dial connects from the island to a numeric address.
func (i *Island) Dial(address string) (conn net.Conn, err error) {
	i.do(func() { conn, err = net.Dial("tcp", address) })
	return conn, err
}

// relay carries what a listener accepts, until the test ends.
func relay(t testing.TB, listener net.Listener, dial func() (net.Conn, error)) {
	link := newLink(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go link.carry(conn, dial)
		}
	}()
}
