package harness

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// Link carries TCP connections, and can fail as a network does.
type Link struct {
	mu  sync.Mutex
	cut bool
	// conns says of each connection whether it has been forgotten.
	conns map[net.Conn]*bool
}

func newLink(t testing.TB) *Link {
	l := &Link{conns: map[net.Conn]*bool{}}
	t.Cleanup(l.Cut)
	return l
}

// carry copies both ways until either side ends.
func (l *Link) carry(near net.Conn, dial func() (net.Conn, error)) {
	defer func() { _ = near.Close() }()
	silent := new(bool)
	l.mu.Lock()
	up := !l.cut
	l.conns[near] = silent
	l.mu.Unlock()
	if !up {
		return
	}
	far, err := dial()
	if err != nil {
		return
	}
	defer func() { _ = far.Close() }()
	isSilent := func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return *silent
	}
	var directions sync.WaitGroup
	for from, to := range map[net.Conn]net.Conn{near: far, far: near} {
		directions.Go(func() {
			_, _ = io.Copy(lossy{to, isSilent}, from)
			if !isSilent() {
				_ = to.Close()
			}
		})
	}
	directions.Wait()
}

type lossy struct {
	to      io.Writer
	dropped func() bool
}

func (l lossy) Write(data []byte) (int, error) {
	if l.dropped() {
		return len(data), nil
	}
	return l.to.Write(data)
}

// Cut closes every connection, and refuses new ones until Mend.
func (l *Link) Cut() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = true
	for conn := range l.conns {
		_ = conn.Close()
	}
	clear(l.conns)
}

// Mend lets new connections through.
func (l *Link) Mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cut = false
}

// Forget drops all that the open connections send, and tells neither end, as a NAT that has lost its table does.
func (l *Link) Forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, silent := range l.conns {
		*silent = true
	}
}

// NewConnectProxy returns the URL of an HTTP proxy that takes a password, and leads from one made-up host to one address.
func NewConnectProxy(t testing.TB, host, address string) (string, *Link) {
	link := newLink(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		login := http.Request{Header: http.Header{"Authorization": r.Header["Proxy-Authorization"]}}
		if _, password, _ := login.BasicAuth(); password != "hunter2" || r.Method != http.MethodConnect || r.Host != host {
			t.Errorf("the proxy got %s %s with the password %q", r.Method, r.Host, password)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		conn, _, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
		link.carry(conn, func() (net.Conn, error) { return net.Dial("tcp", address) })
	}))
	t.Cleanup(server.Close)
	return "http://spoke:hunter2@" + server.Listener.Addr().String(), link
}
