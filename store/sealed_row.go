package store

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"callwatch/schemas"
	"callwatch/schemas/wire"
)

// Sealed are the tables that the ledger covers. Incidents are derived from the last two.
var Sealed = []*Table{Events, Findings, Actions}

// SealedRow is a row as the ledger sees it: the exact values of all its columns.
type SealedRow struct {
	table   *Table
	row     row
	columns []column
	cells   cells
	encoded []byte
}

// NewSealedRow returns an empty row of the table, for UnmarshalJSON.
func NewSealedRow(table *Table) *SealedRow {
	r := table.newRow()
	columns := r.columns()
	return &SealedRow{table: table, row: r, columns: columns, cells: newCells(columns)}
}

// Stream returns the stream that the row belongs to.
func (r *SealedRow) Stream() Stream { return Stream{r.table.Name, r.row.key().partition} }

// Leaf hashes the row.
func (r *SealedRow) Leaf() Leaf {
	c := wire.Writer(append(r.encoded[:0], 0))
	r.cells.code(c, false)
	r.encoded = c.Bytes()
	return r.row.key().leaf(r.encoded)
}

// leaf hashes what RFC 6962 does for a leaf: a zero byte, and then the row.
func (k *rowKey) leaf(prefixed []byte) Leaf {
	return Leaf{Position: k.position, Time: k.time.UTC(), Hash: sha256.Sum256(prefixed)}
}

// Call returns the call of an event's row, and nil for any other.
func (r *SealedRow) Call() *schemas.Call {
	if event, ok := r.row.(*eventRow); ok {
		return &event.Call
	}
	return nil
}

// blob is text that need not be UTF-8, which JSON holds in base64.
type blob struct{ text *string }

func (b blob) MarshalJSON() ([]byte, error) { return json.Marshal([]byte(*b.text)) }

func (b blob) UnmarshalJSON(text []byte) error {
	var bytes []byte
	err := json.Unmarshal(text, &bytes)
	*b.text = string(bytes)
	return err
}

func (c *column) jsonCell() any {
	if c.Name == "features" {
		return &blob{c.cell.(*string)}
	}
	return c.cell
}

// MarshalJSON writes an object with a key for each column.
func (r *SealedRow) MarshalJSON() ([]byte, error) {
	members := make([]string, len(r.columns))
	for i := range r.columns {
		value, err := asJSON(r.columns[i].jsonCell())
		if err != nil {
			return nil, err
		}
		members[i] = r.columns[i].quoted() + ":" + value
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *SealedRow) UnmarshalJSON(text []byte) error {
	var members map[string]json.RawMessage
	if err := json.Unmarshal(text, &members); err != nil {
		return err
	}
	for i := range r.columns {
		if err := json.Unmarshal(members[r.columns[i].Name], r.columns[i].jsonCell()); err != nil {
			return fmt.Errorf("column %s: %w", r.columns[i].Name, err)
		}
	}
	return nil
}

// SealedRows visits, in no order, the rows of a stream from the first position to the last. The row and its
// texts are reused.
func (s *Store) SealedRows(ctx context.Context, stream Stream, first, last int64, visit func(*SealedRow) error) error {
	table, err := TableNamed(stream.Table)
	if err != nil {
		return err
	}
	r := NewSealedRow(table)
	err = s.engine.EachRow(ctx, columnList(r.columns), table.Name+" WHERE "+stream.between(first, last), func(row []byte) error {
		c := wire.Reader(row)
		if r.cells.code(c, false); c.Err() != nil || len(c.Bytes()) > 0 {
			return errors.New("its columns have other types than they were created with")
		}
		return visit(r)
	})
	if err != nil {
		return fmt.Errorf("read %s: %w", stream, err)
	}
	return nil
}

func (s Stream) between(first, last int64) string {
	return fmt.Sprintf(`"partition" = %d AND "position" >= %d AND "position" <= %d`, s.Partition, first, last)
}

// HidesTwins reports whether a replay may store a row twice, in which case queries count it once.
func (s *Store) HidesTwins() bool { return s.dialect.Final != "" }

// Tops returns the highest position of each stream that has rows.
func (s *Store) Tops(ctx context.Context) (map[Stream]int64, error) {
	tops := map[Stream]int64{}
	for _, table := range Sealed {
		var partition, top int64
		text := `SELECT "partition", max("position") FROM ` + table.Name + ` GROUP BY "partition"`
		err := s.statement().each(ctx, text, []any{&partition, &top}, func() error {
			tops[Stream{table.Name, partition}] = top
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return tops, nil
}

// Locate adds the positions of the rows that the filter selects, each report judged by itself. It refuses more
// than the limit.
func (s *Store) Locate(ctx context.Context, table *Table, filter Filter, limit int, into map[Stream][]int64) error {
	selected, err := table.resolve(filter)
	if err != nil {
		return err
	}
	var partition, position int64
	q, found := s.statement(), 0
	text := fmt.Sprintf(`SELECT "partition", "position" FROM %s WHERE %s LIMIT %d`, table.Name, q.where(&selected), limit+1)
	return q.each(ctx, text, []any{&partition, &position}, func() error {
		if found++; found > limit {
			return badQuery("there are more than %d %s to prove: use an export and verify instead", limit, table.Name)
		}
		stream := Stream{table.Name, partition}
		into[stream] = append(into[stream], position)
		return nil
	})
}

// DeleteThrough removes a stream's rows up to a position, except those of the kept segments, which are in order.
func (s *Store) DeleteThrough(ctx context.Context, stream Stream, through int64, kept []Segment) error {
	const keptAtOnce = 200
	for first := int64(math.MinInt64); first <= through; {
		some, last := kept[:min(len(kept), keptAtOnce)], through
		if kept = kept[len(some):]; len(kept) > 0 {
			last = some[len(some)-1].Last
		}
		where := stream.between(first, last)
		for _, segment := range some {
			where += fmt.Sprintf(` AND "position" NOT BETWEEN %d AND %d`, segment.First, segment.Last)
		}
		if err := s.engine.Exec(ctx, fmt.Sprintf(s.dialect.Delete, stream.Table, where)); err != nil {
			return fmt.Errorf("delete from %s: %w", stream, err)
		}
		first = last + 1
	}
	if stream.Table != Events.Name {
		return nil
	}
	return s.deleteZones(ctx, stream.Partition, through)
}
