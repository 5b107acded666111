package api

import (
	"container/list"
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// maxConnections bounds what stalled clients can hold. WebSockets leave the count, as they have limits of their own.
const maxConnections = 10_000

// connections keeps a server within a limit by closing the connection on which no request has begun or ended for
// longest. Were newcomers refused or kept waiting instead, idle clients could lock gateways out of check.
type connections struct {
	limit    int
	log      *slog.Logger
	warnings rate.Sometimes

	mu sync.Mutex
	// places holds each connection, stalest first, and holds it again for each of its HTTP/2 requests.
	places list.List
	open   map[net.Conn]*list.Element
}

type connectionKey struct{}

// limitConnections must be called once the server has its handler.
func limitConnections(server *http.Server, limit int, log *slog.Logger) {
	c := &connections{limit: limit, log: log, warnings: rate.Sometimes{Interval: time.Minute}, open: map[net.Conn]*list.Element{}}
	server.ConnState, server.Handler = c.track, c.countStreams(server.Handler)
	server.ConnContext = func(ctx context.Context, connection net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, connection)
	}
}

func (c *connections) track(connection net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch state {
	case http.StateNew:
		c.open[connection] = c.admit(connection)
	case http.StateActive, http.StateIdle:
		c.touch(connection)
	case http.StateClosed, http.StateHijacked:
		if place := c.open[connection]; place != nil {
			c.places.Remove(place)
			delete(c.open, connection)
		}
	}
}

// countStreams is needed because one HTTP/2 connection carries many requests, each as costly as a connection.
func (c *connections) countStreams(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			defer c.endStream(c.beginStream(r.Context().Value(connectionKey{}).(net.Conn)))
		}
		next.ServeHTTP(w, r)
	})
}

func (c *connections) beginStream(connection net.Conn) *list.Element {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.touch(connection)
	return c.admit(connection)
}

func (c *connections) endStream(place *list.Element) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.places.Remove(place)
}

func (c *connections) touch(connection net.Conn) {
	if place := c.open[connection]; place != nil {
		c.places.MoveToBack(place)
	}
}

func (c *connections) admit(connection net.Conn) *list.Element {
	if c.places.Len() >= c.limit {
		hangUp(c.places.Remove(c.places.Front()).(net.Conn))
		c.warnings.Do(func() { c.log.Warn("too many connections, so the stalest are being closed", "limit", c.limit) })
	}
	return c.places.PushBack(connection)
}

// hangUp skips the farewell of TLS, which would wait for a client that does not read.
func hangUp(connection net.Conn) {
	if secure, ok := connection.(*tls.Conn); ok {
		connection = secure.NetConn()
	}
	_ = connection.Close()
}
