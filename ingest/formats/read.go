package formats

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	firstReadBytes  = 8 << 10
	liveBufferBytes = 256 << 10
)

// Read decodes a stream and hands each batch to emit, which then owns it. Input that cannot be understood shows as
// rejections. The error is that of the options, of emit, or of r, in which case all that came before was emitted.
func Read(r io.Reader, o Options, emit func(*Batch) error) (Stats, error) {
	d := NewDecoder(o)
	if d.err != nil {
		return Stats{}, d.err
	}
	d.split.line, d.out.step, d.out.batch = 1, 1, NewBatch()
	s := stream{Decoder: d, emit: emit}
	if o.Live {
		s.live = bufio.NewReaderSize(r, liveBufferBytes)
		r, d.out.live = s.live, true
	}
	s.source = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	err := s.run()
	return d.out.stats, err
}

// stream feeds a Decoder. The splitter's text is always the end of the current batch's.
type stream struct {
	*Decoder
	source io.Reader
	live   *bufio.Reader
	emit   func(*Batch) error
}

func (s *stream) run() error {
	for want := firstReadBytes; ; want = min(8*want, batchBytes) {
		readErr := s.fill(want)
		s.split.final = errors.Is(readErr, io.EOF)
		for !s.drain() {
			if err := s.handOver(); err != nil {
				return err
			}
		}
		if readErr != nil {
			return s.end(readErr)
		}
		if err := s.handOver(); err != nil {
			return err
		}
	}
}

// fill reads want more bytes or, from a live source, as many as have arrived.
func (s *stream) fill(want int) (err error) {
	b := s.out.batch
	start := len(b.text) - len(s.split.text)
	b.text = slices.Grow(b.text, want)
	for end := len(b.text) + want; len(b.text) < end && err == nil; {
		var n int
		n, err = s.source.Read(b.text[len(b.text):end])
		b.text = b.text[:len(b.text)+n]
		if s.live != nil && s.live.Buffered() == 0 {
			break
		}
	}
	s.split.text = b.text[start:]
	return err
}

// handOver emits the batch unless it is empty, and moves the unread text to the start of the next.
func (s *stream) handOver() error {
	full := s.out.batch
	if full.size() == 0 {
		if len(s.split.text) < len(full.text) {
			full.text = append(full.text[:0], s.split.text...)
			s.split.text = full.text
		}
		return nil
	}
	next := NewBatch()
	next.text = append(next.text, s.split.text...)
	s.out.carry(next)
	s.out.batch, s.split.text = next, next.text
	return s.send(full)
}

func (s *stream) end(readErr error) error {
	if s.split.final {
		s.finish()
		readErr = nil
	}
	return cmp.Or(s.send(s.out.batch), readErr)
}

func (s *stream) send(batch *Batch) error {
	if batch.size() == 0 {
		batch.Release()
		return nil
	}
	batch.format = s.out.stats.Format
	return s.emit(batch)
}
