package api

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"
)

// crowdedServer has room for three. It reports each request for /stall, and never answers it.
func crowdedServer(t *testing.T, overHTTP2 bool) (*httptest.Server, <-chan struct{}) {
	stalled := make(chan struct{}, 100)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/stall" {
			stalled <- struct{}{}
			<-r.Context().Done()
		}
	}))
	limitConnections(server.Config, 3, slog.New(slog.DiscardHandler))
	if server.EnableHTTP2 = overHTTP2; overHTTP2 {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	return server, stalled
}

func get(server *httptest.Server, path string) error {
	answer, err := server.Client().Get(server.URL + path)
	if err != nil {
		return err
	}
	return answer.Body.Close()
}

const stallingRequest = "GET /stall HTTP/1.1\r\nHost: a\r\n\r\n"

func dial(t *testing.T, server *httptest.Server, opening string) net.Conn {
	connection, err := net.Dial("tcp", server.Listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { connection.Close() })
	_, _ = io.WriteString(connection, opening)
	return connection
}

func TestStalledClientsMakeRoomAndLockNobodyOut(t *testing.T) {
	for name, opening := range map[string]string{"silent": "", "in its headers": "GET / HTTP/1.1\r\nHo", "in its request": stallingRequest} {
		t.Run(name, func(t *testing.T) {
			server, stalled := crowdedServer(t, false)
			var crowd []net.Conn
			for range 10 {
				if crowd = append(crowd, dial(t, server, opening)); opening == stallingRequest {
					<-stalled
				}
			}
			if err := get(server, "/"); err != nil {
				t.Fatalf("a newcomer was not served: %v", err)
			}
			for i, connection := range crowd {
				kept, patience := i >= len(crowd)-2, time.Minute
				if kept {
					patience = 10 * time.Millisecond
				}
				_ = connection.SetReadDeadline(time.Now().Add(patience))
				if _, err := io.ReadAll(connection); errors.Is(err, os.ErrDeadlineExceeded) != kept {
					t.Errorf("connection %d of %d: %v", i+1, len(crowd), err)
				}
			}
		})
	}
}

func TestIdleConnectionsAreClosedBeforeOneAtWork(t *testing.T) {
	server, stalled := crowdedServer(t, false)
	working := dial(t, server, stallingRequest)
	<-stalled
	for range 10 {
		dial(t, server, "")
	}
	if err := get(server, "/"); err != nil {
		t.Fatalf("a newcomer was not served: %v", err)
	}
	_ = working.SetReadDeadline(time.Now().Add(10 * time.Millisecond))
	if _, err := io.ReadAll(working); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("the request in progress was cut off: %v", err)
	}
}

func TestEachHTTP2RequestCountsWhileItLasts(t *testing.T) {
	server, stalled := crowdedServer(t, true)
	ended := make(chan error, 3)
	stall := func() {
		go func() { ended <- get(server, "/stall") }()
		<-stalled
	}
	stall()
	for range 10 {
		if err := get(server, "/"); err != nil || len(ended) > 0 {
			t.Fatalf("requests that had ended took up room: %v", err)
		}
	}
	stall()
	stall()
	select {
	case err := <-ended:
		if err == nil {
			t.Error("a stalled request was answered")
		}
	case <-time.After(time.Minute):
		server.CloseClientConnections()
		t.Error("one connection holds more requests than there is room for")
	}
}
