package clickhouse

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
)

// EachRow has the server encode each row as one text, which costs less than the driver's work on each cell.
func (e *engine) EachRow(ctx context.Context, columns, source string, visit func(row []byte) error) error {
	statement := "SELECT formatRow('RowBinary', " + columns + ") FROM " + source
	if !e.streams {
		return e.scanTexts(ctx, statement, visit)
	}
	stream, err := e.conn.QueryFormat(ctx, "RowBinary", statement)
	if err != nil {
		return err
	}
	defer stream.Close()
	return readTexts(bufio.NewReaderSize(stream, 256<<10), visit)
}

func readTexts(stream *bufio.Reader, visit func([]byte) error) error {
	var text bytes.Buffer
	rest := io.LimitedReader{R: stream}
	for ; ; text.Reset() {
		length, err := binary.ReadUvarint(stream)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		rest.N = int64(length)
		if _, err := text.ReadFrom(&rest); err != nil {
			return err
		} else if rest.N != 0 {
			return io.ErrUnexpectedEOF
		}
		if err := visit(text.Bytes()); err != nil {
			return err
		}
	}
}

func (e *engine) scanTexts(ctx context.Context, statement string, visit func([]byte) error) error {
	rows, err := e.conn.Query(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	var text []byte
	for rows.Next() {
		if err := rows.Scan(&text); err != nil {
			return err
		}
		if err := visit(text); err != nil {
			return err
		}
	}
	return rows.Err()
}
