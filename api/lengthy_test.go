package api_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestOnlyAFewLengthyRequestsRunAtOnce(t *testing.T) {
	s := start(t, "")
	report := func() answer { return s.ask(http.MethodGet, "/v1/report", "") }
	address := strings.TrimPrefix(s.URL, "http://")
	var stalled []net.Conn
	for range 4 {
		conn, err := net.Dial("tcp", address)
		must(t, err)
		defer conn.Close()
		const head = "POST /v1/ledger/verify HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n"
		_, err = fmt.Fprintf(conn, head, address, adminToken)
		must(t, err)
		_, err = conn.Read(make([]byte, 100)) // The server asks for the body once the request has its turn.
		must(t, err)
		stalled = append(stalled, conn)
	}
	report().expect(t, http.StatusTooManyRequests, "try again when one is done")
	s.ask(http.MethodGet, "/v1/incidents", "").expect(t, http.StatusOK, "items")
	stalled[0].Close()
	eventually(t, "a turn is free", func() bool { return report().status == http.StatusOK })
}
