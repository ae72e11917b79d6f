package lab

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"syscall"
	"time"
)

const (
	loopback = "127.0.0.1"
	patience = 5 * time.Second
	// greeting lets a probe that speaks HTTP finish instead of waiting.
	greeting = "HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n"

	windowsAddressInUse = syscall.Errno(10048)
)

// A listener counts connections to a loopback port.
type listener struct {
	socket net.Listener
	// peers receives the address of each connection, in order of arrival.
	peers chan string
	count int
}

// listen opens port, or a free one for "0", and returns its number. The
// listener is nil if the user already listens on the port they named.
func listen(port string) (*listener, string, error) {
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return nil, "", fmt.Errorf("%s is %q, which is not a port number", keyPort, port)
	}
	address := net.JoinHostPort(loopback, port)
	socket, err := net.Listen("tcp", address)
	if err != nil {
		if port != "0" && (errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse)) {
			return nil, port, nil
		}
		return nil, "", err
	}
	l := &listener{socket: socket, peers: make(chan string, 1024)}
	go l.accept()
	_, port, err = net.SplitHostPort(socket.Addr().String())
	return l, port, err
}

func (l *listener) accept() {
	defer close(l.peers)
	for {
		conn, err := l.socket.Accept()
		if err != nil {
			return
		}
		l.peers <- conn.RemoteAddr().String()
		go greet(conn)
	}
}

// greet ignores errors, since the connection has already been counted. It
// reads on because closing with unread data resets the connection.
func greet(conn net.Conn) {
	_ = conn.SetDeadline(time.Now().Add(patience))
	_, _ = io.WriteString(conn, greeting)
	_, _ = io.Copy(io.Discard, conn)
	_ = conn.Close()
}

// connections makes one of its own and waits to see it. Connections are
// accepted in order, so every earlier one has been counted by then.
func (l *listener) connections() (int, error) {
	conn, err := net.DialTimeout("tcp", l.socket.Addr().String(), patience)
	if err != nil {
		return 0, fmt.Errorf("the lab's listener cannot be reached: %w", err)
	}
	defer func() { _ = conn.Close() }()
	for peer := range l.peers {
		if peer == conn.LocalAddr().String() {
			return l.count, nil
		}
		l.count++
	}
	return 0, errors.New("the lab's listener has stopped")
}

func (l *listener) close() {
	_ = l.socket.Close()
	for range l.peers {
		l.count++
	}
}
