{{$key := printf `"time" %s, "partition" %s, "position" %s, "format" %s` .Time .Int .Counter .Int}}

CREATE TABLE IF NOT EXISTS events {{.OnCluster}} (
    {{$key}},
    "received" {{.Time}}, "imported" {{.Bool}}, "continues" {{.Bool}},
    "id" {{.Text}}, "phase" {{.Name}}, "kind" {{.Name}},
    "session" {{.Text}}, "user" {{.Name}}, "agent" {{.Name}}, "gateway" {{.Name}},
    "server" {{.Name}}, "tool" {{.Name}}, "trace_id" {{.Text}}, "server_origin" {{.Name}}, "server_version" {{.Name}},
    "args" {{.Bulk}}, "summary" {{.Text}},
    "result_digest" {{.Text}}, "result_bytes" {{.Int}}, "outcome" {{.Name}}, "error" {{.Text}}, "duration_ms" {{.Float}},
    "credential" {{.Name}}, "approved_by" {{.Name}},
    "labels" {{.Name}}, "egress" {{.Name}}, "destinations" {{.Text}}, "outside" {{.Text}},
    "secrets" {{.Name}}, "personal" {{.Name}}, "definitions" {{.Text}},
    "sent" {{.Text}}, "seen" {{.Text}}, "features" {{.Bytes}}
{{if .ClickHouse}},
    INDEX by_session "session" TYPE bloom_filter(0.001) GRANULARITY 4,
    INDEX by_time "time" TYPE minmax GRANULARITY 4,
    INDEX by_position ("partition", "position") TYPE minmax GRANULARITY 1,
    INDEX by_continues "continues" TYPE minmax GRANULARITY 16,
    INDEX by_kind "kind" TYPE set(16) GRANULARITY 4
) {{.Engine}} PARTITION BY toYYYYMM("received")
PRIMARY KEY intDiv(toUnixTimestamp64Micro("time"), 600000000)
ORDER BY (intDiv(toUnixTimestamp64Micro("time"), 600000000), "partition", "position")
{{.Settings}}, index_granularity = 2048, min_compress_block_size = 16384{{else}}){{end}};

CREATE TABLE IF NOT EXISTS zones {{.OnCluster}} (
    "slice" {{.Int}}, "partition" {{.Int}}, "after" {{.Counter}}, "last" {{.Counter}},
    "earliest" {{.Time}}, "latest" {{.Time}}, "received" {{.Time}},
    "grams" {{.Noise}}, "keys" {{.Noise}}, "sessions" {{.Noise}}, "mac" {{.Int}}
) {{if .ClickHouse}}{{.Engine}} PARTITION BY toYYYYMM("received") ORDER BY ("slice", "latest", "partition", "after", "last")
{{.Settings}}, index_granularity = 512{{end}};

CREATE TABLE IF NOT EXISTS findings {{.OnCluster}} (
    {{$key}},
    "recorded" {{.Time}}, "id" {{.Text}}, "rule" {{.Name}}, "rule_version" {{.Name}}, "severity" {{.Name}},
    "incident" {{.Text}}, "event" {{.Text}}, "session" {{.Text}}, "user" {{.Name}}, "agent" {{.Name}},
    "gateway" {{.Name}}, "server" {{.Name}}, "tool" {{.Name}}, "blame" {{.Name}}, "summary" {{.Text}},
    "destinations" {{.Text}}, "secrets" {{.Name}}, "imported" {{.Bool}}, "shadow" {{.Bool}}, "muted" {{.Bool}},
    "detect_ms" {{.Float}}, "json" {{.Bulk}}
) {{if .ClickHouse}}{{.Engine}} ORDER BY "position" {{.Settings}}{{end}};

CREATE TABLE IF NOT EXISTS actions {{.OnCluster}} (
    {{$key}},
    "id" {{.Text}}, "type" {{.Name}}, "actor" {{.Name}}, "incident" {{.Text}}, "summary" {{.Text}}, "data" {{.Bulk}}
) {{if .ClickHouse}}{{.Engine}} ORDER BY "position" {{.Settings}}{{end}};

CREATE TABLE IF NOT EXISTS incident_versions {{.OnCluster}} (
    {{$key}},
    "updated" {{.Time}}, "id" {{.Text}}, "severity" {{.Name}}, "status" {{.Name}}, "verdict" {{.Name}},
    "assignee" {{.Name}}, "rule" {{.Name}}, "title" {{.Text}}, "session" {{.Text}}, "user" {{.Name}},
    "server" {{.Name}}, "tool" {{.Name}}, "held" {{.Bool}}, "imported" {{.Bool}},
    "detect_ms" {{.Float}}, "contain_ms" {{.Float}}, "rotate_ms" {{.Float}}, "close_ms" {{.Float}}, "json" {{.Bulk}}
) {{if .ClickHouse}}{{.Engine}} ORDER BY ("id", "position") {{.Settings}}{{end}};

CREATE VIEW IF NOT EXISTS incidents {{.OnCluster}} AS
SELECT * FROM incident_versions QUALIFY row_number() OVER (PARTITION BY "id" ORDER BY "position" DESC) = 1;

CREATE TABLE IF NOT EXISTS segments {{.OnCluster}} (
    "source" {{.Name}}, "partition" {{.Int}}, "first" {{.Counter}}, "last" {{.Counter}}, "rows" {{.Int}},
    "earliest" {{.Time}}, "latest" {{.Time}}, "root" {{.Text}}, "mac" {{.Text}}
) {{if .ClickHouse}}{{.Engine}} ORDER BY ("source", "partition", "last", "first") {{.Settings}}{{end}};

CREATE TABLE IF NOT EXISTS seals {{.OnCluster}} (
    "number" {{.Counter}}, "time" {{.Time}}, "checkpoint" {{.Text}}, "leaves" {{.Text}}
) {{if .ClickHouse}}{{.Engine}} ORDER BY ("number", "time", cityHash64("checkpoint")) {{.Settings}}{{end}};

{{if .ClickHouse}}
CREATE TABLE IF NOT EXISTS checkpoints {{.OnCluster}} (
    "log" String, "partition" Int64, "next" Int64, "attempt" Int64, "piece" Int64, "pieces" Int64,
    "state" String CODEC(LZ4)
) {{.Engine}} PARTITION BY ("log", "partition", "next", "attempt") ORDER BY "piece"
{{.Settings}};
{{end}}
