package api

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"time"
)

const (
	headerPatience   = 10 * time.Second
	writePatience    = 2 * time.Minute
	idlePatience     = 2 * time.Minute
	shutdownPatience = 10 * time.Second
	maxHeaderBytes   = 128 << 10
	// maxFrameBytes is a buffer that each HTTP/2 connection keeps.
	maxFrameBytes = 16 << 10
)

// Listen opens the server's port. A bad certificate is refused here, before anyone is told the address.
func (a *API) Listen(address string) (net.Listener, error) {
	if a.config.TLS == nil {
		return net.Listen("tcp", address)
	}
	source := &certificateSource{files: *a.config.TLS, log: a.log}
	if err := source.load(); err != nil {
		return nil, fmt.Errorf("api.tls: %w", err)
	}
	return tls.Listen("tcp", address, &tls.Config{GetCertificate: source.current, NextProtos: []string{"h2", "http/1.1"}})
}

// URL returns where people reach a server that has that listener.
func (a *API) URL(listener net.Listener) string {
	if a.config.URL != "" {
		return a.publicURL.String()
	}
	scheme, address := "http://", listener.Addr().(*net.TCPAddr)
	if a.config.TLS != nil {
		scheme = "https://"
	}
	if address.IP.IsUnspecified() {
		return scheme + "127.0.0.1:" + strconv.Itoa(address.Port)
	}
	return scheme + address.String()
}

// Serve answers requests until the context ends, and then lets those in flight finish. It speaks HTTP/2 without
// TLS too, for gRPC.
func (a *API) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           a,
		Protocols:         new(http.Protocols),
		ReadHeaderTimeout: headerPatience,
		ReadTimeout:       headerPatience + chunkPatience,
		WriteTimeout:      writePatience,
		IdleTimeout:       idlePatience,
		MaxHeaderBytes:    maxHeaderBytes,
		HTTP2:             &http.HTTP2Config{MaxReadFrameSize: maxFrameBytes},
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	limitConnections(server, maxConnections, a.log)
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetHTTP2(true)
	server.Protocols.SetUnencryptedHTTP2(true)

	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	close(a.closing)
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownPatience)
	defer cancel()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}

// Closing is closed when the server begins to shut down. Handlers that wait for news end on it.
func (a *API) Closing() <-chan struct{} { return a.closing }
