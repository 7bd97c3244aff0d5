package tunnel

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/yamux"
)

// Kind is a stream's first byte. It alone decides with whose identity the spoke serves the stream.
type Kind byte

const (
	// HubStream carries HTTP/2, to which the spoke adds its own credential.
	HubStream Kind = 'H'
	// PersonStream carries HTTP/1.1 with the caller's token, and gets no other.
	PersonStream Kind = 'P'
)

const (
	// A peer that has died is noticed within the sum of these two.
	pingInterval = 10 * time.Second
	peerTimeout  = 10 * time.Second
)

func newSession(socket *websocket.Conn, side func(io.ReadWriteCloser, *yamux.Config) (*yamux.Session, error)) (*yamux.Session, error) {
	config := yamux.DefaultConfig()
	config.KeepAliveInterval, config.ConnectionWriteTimeout = pingInterval, peerTimeout
	config.StreamOpenTimeout, config.StreamCloseTimeout = 2*peerTimeout, 2*peerTimeout
	config.LogOutput = io.Discard
	return side(abrupt{websocket.NetConn(context.Background(), socket, websocket.MessageBinary), socket}, config)
}

// abrupt closes without the handshake that a dead peer would hold up.
type abrupt struct {
	net.Conn
	socket *websocket.Conn
}

func (a abrupt) Close() error { return a.socket.CloseNow() }

// stream closes as a socket does. yamux would let a Read go on waiting, and can block while it tells the peer.
type stream struct{ *yamux.Stream }

func (s stream) Close() error {
	go func() { _ = s.Stream.Close() }()
	return s.SetDeadline(time.Now())
}

// Entrance is the gateway's end of a tunnel, at which streams start.
type Entrance struct{ session *yamux.Session }

// Accept upgrades a spoke's request. It has answered the request if it fails.
func Accept(w http.ResponseWriter, r *http.Request) (*Entrance, error) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	session, err := newSession(socket, yamux.Client)
	return &Entrance{session}, err
}

// Wait returns when the tunnel has ended. It ends that of a spoke that opens a stream itself.
func (e *Entrance) Wait() error {
	defer e.Close()
	if _, err := e.session.AcceptStream(); err != nil {
		return err
	}
	return errors.New("the spoke opened a stream")
}

// Close ends the tunnel and all its streams.
func (e *Entrance) Close() { _ = e.session.Close() }

// Dialer returns a function that opens streams of one kind. The spoke alone decides where they lead.
func (e *Entrance) Dialer(kind Kind) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(context.Context, string, string) (net.Conn, error) {
		opened, err := e.session.OpenStream()
		if err != nil {
			return nil, ErrClosed
		}
		if _, err := opened.Write([]byte{byte(kind)}); err != nil {
			return nil, errors.Join(ErrClosed, stream{opened}.Close())
		}
		return stream{opened}, nil
	}
}

// ErrClosed means that a stream cannot be opened.
var ErrClosed = errors.New("the spoke's tunnel is closed")

// Exit is the spoke's end of a tunnel.
type Exit struct{ session *yamux.Session }

// Dial opens a tunnel. The context bounds only that. The gateway's own errors are a *Refusal.
func Dial(ctx context.Context, client *http.Client, url string) (*Exit, error) {
	socket, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // The library closes it.
	if errors.Is(err, websocket.ErrBadStatus) {
		return nil, RefusalIn(response)
	}
	if err != nil {
		return nil, err
	}
	session, err := newSession(socket, yamux.Server)
	return &Exit{session}, err
}

// Serve gives each stream to the server for its kind, until the tunnel or ctx ends. It then closes the servers.
func (e *Exit) Serve(ctx context.Context, servers map[Kind]*http.Server) error {
	defer func() { _ = e.session.Close() }()
	listeners := map[Kind]*listener{}
	for kind, server := range servers {
		l := &listener{address: e.session.Addr(), streams: make(chan net.Conn), closed: make(chan struct{})}
		listeners[kind] = l
		go func() { _ = server.Serve(l) }() // It fails only once it is closed.
		defer func() { _ = errors.Join(server.Close(), l.Close()) }()
	}
	for {
		accepted, err := e.session.AcceptStreamWithContext(ctx)
		if err != nil {
			return err
		}
		go dispatch(stream{accepted}, listeners)
	}
}

func dispatch(s stream, listeners map[Kind]*listener) {
	var kind [1]byte
	_ = s.SetReadDeadline(time.Now().Add(peerTimeout)) // A stream's deadlines never fail.
	_, err := io.ReadFull(s, kind[:])
	_ = s.SetReadDeadline(time.Time{})
	if l := listeners[Kind(kind[0])]; err == nil && l != nil {
		select {
		case l.streams <- s:
			return
		case <-l.closed:
		}
	}
	_ = s.Close()
}

// listener yields the streams of one kind.
type listener struct {
	address net.Addr
	streams chan net.Conn
	closed  chan struct{}
	once    sync.Once
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case s := <-l.streams:
		return s, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *listener) Addr() net.Addr { return l.address }
