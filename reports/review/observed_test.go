package review_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"callwatch/ingest/distill"
	"callwatch/internal/testenv/stores"
	"callwatch/reports/review"
	"callwatch/schemas"
)

func TestObserved(t *testing.T) {
	const query = `{"name":"query","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	call := func(tool, args string) schemas.Record {
		return schemas.Record{Call: schemas.Call{Kind: schemas.KindToolCall, Tool: tool, Credential: "db-admin"}, Args: json.RawMessage(args)}
	}
	list := func(tools string) schemas.Record {
		return schemas.Record{Call: schemas.Call{Kind: schemas.KindToolList}, Tools: json.RawMessage(tools)}
	}
	records := []schemas.Record{
		list(`[{"name":"query"},{"name":"list_tables"}]`), list(`[` + query + `,{"name":"list_tables"}]`),
		call("list_tables", `{}`), call("query", `{"sql":"DELETE FROM orders"}`),
		{Call: schemas.Call{Kind: schemas.KindResourceRead, Tool: "resources/read"}, Args: json.RawMessage(`{"uri":"db://tables/orders/drop"}`)},
	}
	distiller, err := distill.New(schemas.Key{}, schemas.Policy{})
	stores.Must(t, err)
	var batch schemas.Batch
	start := time.Date(2026, 11, 2, 9, 0, 0, 0, time.UTC)
	for i, record := range records {
		record.Server, record.ServerOrigin, record.Session, record.Outcome = "db", "http://db.example/mcp", "s1", schemas.OutcomeOK
		record.Time = start.Add(time.Duration(i) * time.Minute)
		distiller.Distill(&record, &batch)
		batch.Events[i].Position, batch.Events[i].Received = int64(i), record.Time
	}
	stores.OnBoth(t, func(t *testing.T, place stores.Place) {
		s := place.Open(t)
		stores.Must(t, stores.Append(t.Context(), s, batch.Events))
		found, err := newReviewer(t).Observed(t.Context(), s, start, start.Add(time.Hour))
		stores.Must(t, err)
		const want = "list_tables no-input-schema:medium, list_tables no-risk-level:low, list_tables shared-credential:medium, " +
			"no-tls:high, query shared-credential:medium, write-as-resource:medium"
		if got := checksOf(found); got != want {
			t.Errorf("got %s", got)
		}
		servers := []review.ReviewedServer{{
			Name: "db", Transport: "http", Identity: "http://db.example", Tools: 2, WritingTools: []string{"query"},
			Credentials: []review.CredentialScope{{Name: "db-admin", Reads: []string{"list_tables"}, Writes: []string{"query"}}},
		}}
		if diff := cmp.Diff(servers, found.Servers); diff != "" {
			t.Error(diff)
		}
	})
}
