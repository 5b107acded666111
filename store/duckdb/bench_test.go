package duckdb_test

import (
	"fmt"
	"testing"
	"time"

	"callwatch/internal/testenv/stores"
	"callwatch/schemas"
	"callwatch/store/duckdb"
)

func openForBenchmark(b *testing.B) *duckdb.Embedded {
	e, err := duckdb.Open(b.Context(), b.TempDir())
	must(b, err)
	b.Cleanup(func() { must(b, e.Close()) })
	return e
}

// BenchmarkSingleAppends is the log's share of single durable requests from 64 clients for each core.
func BenchmarkSingleAppends(b *testing.B) {
	log, message := openForBenchmark(b).EventsLog, make([]byte, 400)
	b.SetParallelism(64)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if err := log.Append(b.Context(), message); err != nil {
				b.Error(err)
			}
		}
	})
}

// BenchmarkCommit stores the smallest batch that is not made to wait for company.
func BenchmarkCommit(b *testing.B) {
	e, events := openForBenchmark(b), make([]schemas.Event, 2000)
	var position int64
	for b.Loop() {
		for i := range events {
			position++
			events[i].Position, events[i].ID, events[i].Time = position, fmt.Sprint("call-", position), time.UnixMilli(position)
		}
		must(b, stores.Append(b.Context(), e, events))
	}
}
