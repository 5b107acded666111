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

// connections keeps a server within a limit by closing the connection that has waited longest for a request, or else
// the one with the oldest request. Were newcomers refused or kept waiting, idle clients could lock gateways out of check.
type connections struct {
	limit    int
	log      *slog.Logger
	warnings rate.Sometimes

	mu sync.Mutex
	// Each connection has a place in one list, stalest first, and one more in working for each of its HTTP/2 requests.
	waiting, working list.List
	open             map[net.Conn]*list.Element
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
	if place := c.open[connection]; place != nil {
		c.waiting.Remove(place)
		c.working.Remove(place)
	}
	switch state {
	case http.StateNew:
		c.makeRoom()
		fallthrough
	case http.StateIdle:
		c.open[connection] = c.waiting.PushBack(connection)
	case http.StateActive:
		c.open[connection] = c.working.PushBack(connection)
	case http.StateClosed, http.StateHijacked:
		delete(c.open, connection)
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
	if place := c.open[connection]; place != nil {
		c.working.MoveToBack(place)
	}
	c.makeRoom()
	return c.working.PushBack(connection)
}

func (c *connections) endStream(place *list.Element) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.working.Remove(place)
}

// makeRoom leaves a tenth of the places to the waiting, or among stalled requests each newcomer would close the last.
func (c *connections) makeRoom() {
	if c.waiting.Len()+c.working.Len() < c.limit {
		return
	}
	from := &c.working
	if c.waiting.Len() > c.limit/10 {
		from = &c.waiting
	}
	hangUp(from.Remove(from.Front()).(net.Conn))
	c.warnings.Do(func() { c.log.Warn("too many connections, so the stalest are being closed", "limit", c.limit) })
}

// hangUp skips the farewell of TLS, which would wait for a client that does not read.
func hangUp(connection net.Conn) {
	if secure, ok := connection.(*tls.Conn); ok {
		connection = secure.NetConn()
	}
	_ = connection.Close()
}
