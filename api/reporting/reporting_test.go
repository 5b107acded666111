package reporting_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"callwatch/api"
	"callwatch/internal/testenv/binary"
	"callwatch/internal/testenv/stores"
	"callwatch/reports/compliance"
	"callwatch/schemas"
)

var must = stores.Must

func get[T any](t *testing.T, s *binary.Server, path string) (reply T) {
	t.Helper()
	body, err := s.Do(http.MethodGet, path, nil)
	must(t, err)
	must(t, json.Unmarshal(body, &reply))
	return reply
}

// serveTraffic returns a server that holds a call for every hour of two days in UTC, and has rejected one record.
func serveTraffic(t *testing.T) *binary.Server {
	s := binary.Serve(t, binary.Options{Args: []string{"--data", t.TempDir()}})
	records := "rubbish\n"
	for hour := range 48 {
		records += fmt.Sprintf(`{"time":"2025-11-%02dT%02d:00:00Z","session":"s","user":"u%d","server":"files","server_origin":"http://files.example","tool":"read_file","outcome":%q}`+"\n",
			1+hour/24, hour%24, hour%3, []string{"ok", "ok", "ok", "ok", "denied"}[hour%5])
	}
	_, err := s.Do(http.MethodPost, "/v1/records", []byte(records))
	must(t, err)
	must(t, s.Await(func() error {
		if stored, err := binary.List[schemas.Call](s, "/v1/events?server=files"); len(stored) < 48 {
			return fmt.Errorf("%d are stored: %w", len(stored), err)
		}
		return nil
	}))
	return s
}

func TestThroughTheServer(t *testing.T) {
	s := serveTraffic(t)
	callwatch := func(args ...string) (string, error) {
		output, err := exec.Command(binary.Path(t), append(args, "--url", s.URL, "--token", binary.Token)...).CombinedOutput()
		return string(output), err
	}
	t.Run("the figures are the overview's", func(t *testing.T) {
		report := get[compliance.Report](t, s, "/v1/report?from=2025-10-30&to=2025-11-02&zone=Asia/Tokyo")
		total := get[api.Overview](t, s, "/v1/overview?from=2025-10-29T15:00:00Z&to=2025-11-01T15:00:00Z").Total
		for id, want := range map[string]int64{"activity.calls": total.Calls, "activity.refused": total.Denied, "incidents.opened": total.Incidents} {
			if figure, _ := report.Figure(id); figure.Shown() != fmt.Sprint(want) || total.Calls != 15 {
				t.Errorf("%s is %s, and the overview says %+v", id, figure.Shown(), total)
			}
		}
	})
	t.Run("the command verifies and writes a page", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "november.html")
		output, err := callwatch("report", "2025-11", "--verify", "-o", file)
		page, _ := os.ReadFile(file)
		for _, want := range []string{"1 November 2025 to 30 November 2025", "Intact on", "<svg"} {
			if !strings.Contains(string(page), want) {
				t.Errorf("the page lacks %q: %v %s", want, err, output)
			}
		}
	})
	t.Run("mistakes are named", func(t *testing.T) {
		for args, want := range map[string]string{
			"11/2025": "not a period", "--zone Berlin": "not a time zone", "2025 --from 7d": "either", "--from 1h --to 2h": "before",
			"--due high": "high=48h", "--only all": "activity.access", "-o a.pdf": "print the HTML", "9999": "must end by",
		} {
			if output, err := callwatch(append([]string{"report"}, strings.Fields(args)...)...); err == nil || !strings.Contains(output, want) {
				t.Errorf("%s gives %v: %.200s", args, err, output)
			}
		}
	})
	t.Run("the review reads the inventory", func(t *testing.T) {
		if output, err := callwatch("review", "--observed", "--from", "2025-11-01"); fmt.Sprint(err) != "exit status 1" || !strings.Contains(output, "no-tls") {
			t.Errorf("got %v: %s", err, output)
		}
	})
	t.Run("the rejected record is counted", func(t *testing.T) {
		must(t, s.Await(func() error {
			report := get[compliance.Report](t, s, "/v1/report?only=completeness")
			if figure, _ := report.Figure("completeness.rejected"); figure.Shown() != "1" {
				return fmt.Errorf("%s are counted", figure.Shown())
			}
			return nil
		}))
	})
}
