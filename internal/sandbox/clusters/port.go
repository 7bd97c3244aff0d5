package clusters

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

const loopback = "127.0.0.1"

// Ports lie below the range that Linux and macOS give to outgoing connections,
// so that none of those takes a stopped cluster's port.
const (
	firstPort = 20000
	lastPort  = 32767
)

var errPortTaken = errors.New("another program took its port")

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

func checkFree(port int) error {
	listener, err := net.Listen("tcp", address(port))
	if err != nil {
		return err
	}
	return listener.Close()
}

func randomFreePort() (int, error) {
	var err error
	for range 100 {
		port := firstPort + rand.IntN(lastPort-firstPort+1)
		if err = checkFree(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port on %s: %w", loopback, err)
}

// Address returns a loopback address for a further server. A resumed sandbox gets the same one, if that is free.
func (s *Set) Address(name string) (string, error) {
	path := filepath.Join(s.host.dir.state(), name+".port")
	if port := readPort(path); port != 0 && checkFree(port) == nil {
		return address(port), nil
	}
	port, err := randomFreePort()
	if err != nil {
		return "", err
	}
	return address(port), writeFile(path, []byte(strconv.Itoa(port)))
}

// EndpointPorts returns loopback ports for clusters that Boot may start. They were free
// when first given, and never change: a cluster's endpoint cannot move.
func (s *Set) EndpointPorts(count int) ([]int, error) {
	var ports []int
	for len(ports) < count {
		path := filepath.Join(s.host.dir.state(), fmt.Sprintf("endpoint-%d.port", len(ports)+1))
		port := readPort(path)
		for port == 0 || slices.Contains(ports, port) {
			var err error
			if port, err = randomFreePort(); err != nil {
				return nil, err
			}
			if err := writeFile(path, []byte(strconv.Itoa(port))); err != nil {
				return nil, err
			}
		}
		ports = append(ports, port)
	}
	return ports, nil
}

// readPort returns the port saved at path, or 0 if there is no usable one.
func readPort(path string) int {
	data, err := os.ReadFile(path)
	if err != nil {
		return 0
	}
	port, err := strconv.ParseUint(string(data), 10, 16)
	if err != nil {
		return 0
	}
	return int(port)
}
